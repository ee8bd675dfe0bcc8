programs = {'base': [], 'pool': [], 'bucket_queue': files('../../../core/render/bucket_queue.c')}
