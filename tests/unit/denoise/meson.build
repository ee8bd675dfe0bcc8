programs = {'denoisers': [], 'enlargement': files('../../../core/render/enlargement.c')}
loads = [oidn_plugin]
