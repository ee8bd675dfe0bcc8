/* A real Slurm cluster of one node with four processors, and arrays of at most four, which nothing outside
 * the test can reach. */
#pragma once

#include <stdbool.h>

/* Starts this program again as the first process of new network, process, mount and host-name namespaces, so
 * it has only loopback and every daemon ends with it. Returns NULL in there, or else why it cannot be
 * done. */
const char *cluster_isolate(char **argv);

/* Keeps all its files in `folder`, sets SLURM_CONF, and returns once the node takes jobs. */
void cluster_start(const char *folder);
