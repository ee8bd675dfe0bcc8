programs = {'parser': [], 'writer': []}
needs += rib_writer
