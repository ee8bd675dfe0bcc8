programs = {'denoisers': []}
loads = [oidn_plugin]
