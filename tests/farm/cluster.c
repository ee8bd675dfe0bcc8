/* Runs munged, slurmctld and slurmd with a key, a socket and a configuration of their own. */
#include "cluster.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <net/if.h>
#include <unistd.h>

#include "harness.h"

#define UNSHARE "unshare", "--net", "--pid", "--uts", "--ipc", "--mount-proc", "--kill-child"

static bool succeeds(const char *const *command)
{
    int status = 0;
    return g_spawn_sync(NULL, (char **)command, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                        NULL, NULL, NULL, &status, NULL) &&
           status == 0;
}

const char *cluster_isolate(char **argv)
{
    if (g_getenv("PAIL_TEST_IS_ISOLATED")) {
        struct if_nameindex *interfaces = if_nameindex();
        g_assert_cmpint(getpid(), ==, 1);
        g_assert_cmpstr(interfaces[0].if_name, ==, "lo");
        if_freenameindex(interfaces);
        return NULL;
    }
    if (geteuid() != 0 || !succeeds((const char *[]){UNSHARE, "true", NULL}))
        return "Slurm needs namespaces of its own, which only root can make, and not in every container";
    if (!succeeds((const char *[]){"mungekey", "--version", NULL}))
        return "Slurm and MUNGE are not here; ./run test unpacks them";
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, UNSHARE, NULL);
    g_strv_builder_addv(builder, (const char **)argv);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_setenv("PAIL_TEST_IS_ISOLATED", "1", true);
    execvp(command[0], command);
    g_error("cannot run unshare: %s", g_strerror(errno));
}

/* An empty /run hides the sockets of the machine's own services. The resolver does not count 127.0.0.1 as
 * having an address, hence the second one. Debian gives the daemons a suffix, with which Slurm 24 does not
 * know them. */
static const char start_script[] =
    "set -e\n"
    "for name in slurmctld slurmd slurmstepd; do\n"
    "    daemon=$(command -v $name-wlm || command -v $name) || echo \"$name is missing; use ./run test\" "
    ">&2\n"
    "    ln -s \"$daemon\" $name\n"
    "done\n"
    "mount -t tmpfs tmpfs /run\n"
    "[ ! -d /etc/slurm ] || mount -t tmpfs tmpfs /etc/slurm\n"
    "hostname localhost\n"
    "ip link set lo up\n"
    "ip address add 127.0.0.2/8 dev lo\n"
    "mkdir state spool\n"
    "mungekey --create --keyfile key\n"
    "munged --force --key-file \"$PWD/key\" --socket /run/munge.socket --pid-file /run/munge.pid \\\n"
    "    --log-file \"$PWD/munge.log\" --seed-file \"$PWD/seed\"\n"
    "\"$PWD/slurmctld\" -D -i >controller.log 2>&1 &\n"
    "\"$PWD/slurmd\" -D -d \"$PWD/slurmstepd\" >node.log 2>&1 &\n"
    "for try in $(seq 400); do\n"
    "    [ \"$(sinfo --noheader --format=%T)\" != idle ] || exit 0\n"
    "    sleep 0.2\n"
    "done\n"
    "cat controller.log node.log >&2\n"
    "exit 1\n";

void cluster_start(const char *folder)
{
    g_autofree char *configuration = g_strdup_printf(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmUser=root\n"
        "AuthInfo=socket=/run/munge.socket,cred_expire=5\n"
        "StateSaveLocation=%s/state\nSlurmdSpoolDir=%s/spool\n"
        "SlurmctldPidFile=/run/slurmctld.pid\nSlurmdPidFile=/run/slurmd.pid\nMailProg=/bin/true\n"
        "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/"
        "none\nMpiDefault=none\nKillWait=10\nMaxArraySize=4\n"
        "SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nSlurmdParameters=config_overrides\n"
        "SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0\n"
        "NodeName=localhost NodeAddr=127.0.0.1 CPUs=4\nPartitionName=render Nodes=localhost Default=YES\n",
        folder, folder);
    pail_scratch_write(folder, "slurm.conf", configuration);
    /* No control groups are used, but left to choose, slurmd would ask systemd for one. */
    pail_scratch_write(folder, "cgroup.conf", "CgroupPlugin=cgroup/v1\nCgroupAutomount=no\n");
    g_autofree char *path = g_build_filename(folder, "slurm.conf", NULL);
    g_setenv("SLURM_CONF", path, true);
    g_autoptr(PailOutcome) outcome = pail_run(folder, "/bin/sh", "-c", start_script);
    if (outcome->status != 0)
        g_error("Slurm did not start: %s", outcome->errors);
}
