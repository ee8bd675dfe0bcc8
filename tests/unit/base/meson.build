programs = {'base': [], 'blocks': [], 'pool': [], 'bucket_queue': files('../../../core/render/bucket_queue.c')}
