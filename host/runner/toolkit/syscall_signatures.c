#include "toolkit/syscall_signatures.h"

#include <stdio.h>

#include "util/memory.h"

/* Each is a call and its arguments, with the letter of a type before those that are not words. Up to Linux 7.3. */
/* clang-format off */
static const char *const signatures[] = {
    "_llseek f:fd offset_high offset_low result u:whence", "accept f:fd upeer_sockaddr upeer_addrlen",
    "accept4 f:fd upeer_sockaddr upeer_addrlen i:flags", "access s:filename i:mode", "acct s:name",
    "add_key s:_type s:_description _payload plen i:ringid", "adjtimex txc_p", "alarm u:seconds",
    "arch_prctl i:option arg2", "bind f:fd umyaddr i:addrlen", "bpf i:cmd uattr u:size uattr_common u:size_common",
    "brk brk", "cachestat f:fd cstat_range cstat u:flags", "capget header dataptr", "capset header data",
    "chdir s:filename", "chmod s:filename u:mode", "chown s:filename u:user u:group", "chroot s:filename",
    "clock_adjtime i:which_clock utx", "clock_getres i:which_clock tp", "clock_gettime i:which_clock tp",
    "clock_nanosleep i:which_clock i:flags rqtp rmtp", "clock_settime i:which_clock tp",
    "clone clone_flags newsp parent_tidptr child_tidptr tls", "clone3 uargs size", "close f:fd",
    "close_range u:fd u:max_fd u:flags", "connect f:fd uservaddr i:addrlen",
    "copy_file_range f:fd_in off_in f:fd_out off_out len u:flags", "creat s:pathname u:mode",
    "delete_module name_user u:flags", "dup f:fildes", "dup2 f:oldfd f:newfd", "dup3 f:oldfd f:newfd i:flags",
    "epoll_create i:size", "epoll_create1 i:flags", "epoll_ctl f:epfd i:op f:fd event",
    "epoll_pwait f:epfd events i:maxevents i:timeout sigmask sigsetsize",
    "epoll_pwait2 f:epfd events i:maxevents timeout sigmask sigsetsize",
    "epoll_wait f:epfd events i:maxevents i:timeout", "eventfd u:count", "eventfd2 u:count i:flags",
    "execve s:filename argv envp", "execveat f:fd s:filename argv envp i:flags", "exit i:error_code",
    "exit_group i:error_code", "faccessat d:dfd s:filename i:mode", "faccessat2 d:dfd s:filename i:mode i:flags",
    "fadvise64 f:fd o:offset len i:advice", "fadvise64_64 f:fd o:offset o:len i:advice",
    "fallocate f:fd i:mode o:offset o:len", "fanotify_init u:flags u:event_f_flags",
    "fanotify_mark f:fanotify_fd u:flags o:mask d:dfd s:pathname", "fchdir f:fd", "fchmod f:fd u:mode",
    "fchmodat d:dfd s:filename u:mode", "fchmodat2 d:dfd s:filename u:mode u:flags", "fchown f:fd u:user u:group",
    "fchownat d:dfd s:filename u:user u:group i:flag", "fcntl f:fd u:cmd arg", "fdatasync f:fd",
    "fgetxattr f:fd s:name value size", "file_getattr d:dfd filename ufattr usize u:at_flags",
    "file_setattr d:dfd filename ufattr usize u:at_flags", "finit_module f:fd uargs i:flags",
    "flistxattr f:fd s:list size", "flock f:fd u:cmd", "fremovexattr f:fd s:name",
    "fsconfig f:fd u:cmd s:_key _value i:aux", "fsetxattr f:fd s:name value size i:flags",
    "fsmount f:fs_fd u:flags u:attr_flags", "fsopen s:_fs_name u:flags", "fspick d:dfd s:path u:flags",
    "fstat f:fd statbuf", "fstatfs f:fd buf", "fsync f:fd", "ftruncate f:fd l:length", "ftruncate64 f:fd o:length",
    "futex uaddr i:op u:val utime uaddr2 u:val3", "futex_requeue waiters u:flags i:nr_wake i:nr_requeue",
    "futex_wait uaddr val mask u:flags timeout i:clockid", "futex_waitv waiters u:nr_futexes u:flags timeout i:clockid",
    "futex_wake uaddr mask i:nr u:flags", "futimesat d:dfd s:filename utimes",
    "get_mempolicy policy nmask maxnode addr flags", "get_robust_list i:pid head_ptr len_ptr",
    "getcpu cpup nodep unused", "getcwd buf size", "getdents f:fd dirent u:count", "getdents64 f:fd dirent u:count",
    "getgroups i:gidsetsize grouplist", "getitimer i:which value", "getpeername f:fd usockaddr usockaddr_len",
    "getpgid i:pid", "getpriority i:which i:who", "getrandom ubuf len u:flags", "getresgid rgidp egidp sgidp",
    "getresuid ruidp euidp suidp", "getrlimit u:resource rlim", "getrusage i:who ru", "getsid i:pid",
    "getsockname f:fd usockaddr usockaddr_len", "getsockopt f:fd i:level i:optname optval optlen", "gettimeofday tv tz",
    "getxattr s:pathname s:name value size", "getxattrat d:dfd s:pathname u:at_flags s:name uargs usize",
    "init_module umod len uargs", "inotify_add_watch f:fd s:pathname u:mask", "inotify_init1 i:flags",
    "inotify_rm_watch f:fd i:wd", "io_cancel ctx_id iocb result", "io_destroy ctx",
    "io_getevents ctx_id l:min_nr l:nr events timeout", "io_pgetevents ctx_id l:min_nr l:nr events timeout usig",
    "io_setup u:nr_events ctxp", "io_submit ctx_id l:nr iocbpp",
    "io_uring_enter f:fd u:to_submit u:min_complete u:flags argp argsz",
    "io_uring_register f:fd u:opcode arg u:nr_args", "io_uring_setup u:entries params", "ioctl f:fd u:cmd arg",
    "ioperm from num i:turn_on", "iopl u:level", "ioprio_get i:which i:who", "ioprio_set i:which i:who i:ioprio",
    "kcmp i:pid1 i:pid2 i:type idx1 idx2", "kexec_file_load f:kernel_fd f:initrd_fd cmdline_len cmdline_ptr flags",
    "kexec_load entry nr_segments segments flags", "keyctl i:option arg2 arg3 arg4 arg5", "kill i:pid i:sig",
    "landlock_add_rule f:ruleset_fd u:rule_type rule_attr u:flags", "landlock_create_ruleset attr size u:flags",
    "landlock_restrict_self f:ruleset_fd u:flags", "lchown s:filename u:user u:group",
    "lgetxattr s:pathname s:name value size", "link s:oldname s:newname",
    "linkat d:olddfd s:oldname d:newdfd s:newname i:flags", "listen f:fd i:backlog",
    "listmount req mnt_ids nr_mnt_ids u:flags", "listxattr s:pathname s:list size",
    "listxattrat d:dfd s:pathname u:at_flags s:list size", "llistxattr s:pathname s:list size",
    "lremovexattr s:pathname s:name", "lseek f:fd l:offset u:whence", "lsetxattr s:pathname s:name value size i:flags",
    "lsm_get_self_attr u:attr ctx size u:flags", "lsm_list_modules ids size u:flags",
    "lsm_set_self_attr u:attr ctx u:size u:flags", "lstat filename statbuf", "madvise start len_in i:behavior",
    "map_shadow_stack addr size u:flags", "mbind start len mode nmask maxnode u:flags",
    "membarrier i:cmd u:flags i:cpu_id", "memfd_create s:uname u:flags", "memfd_secret u:flags",
    "migrate_pages i:pid maxnode old_nodes new_nodes", "mincore start len vec", "mkdir s:pathname u:mode",
    "mkdirat d:dfd s:pathname u:mode", "mknod s:filename u:mode u:dev", "mknodat d:dfd s:filename u:mode u:dev",
    "mlock start len", "mlock2 start len i:flags", "mlockall i:flags", "mmap addr len prot flags f:fd off",
    "mmap2 addr len prot flags f:fd pgoff", "modify_ldt i:func ptr bytecount",
    "mount s:dev_name s:dir_name s:type flags data", "mount_setattr d:dfd s:path u:flags uattr usize",
    "move_mount d:from_dfd s:from_pathname d:to_dfd s:to_pathname u:flags",
    "move_pages i:pid nr_pages pages nodes status i:flags", "mprotect start len prot",
    "mq_getsetattr f:mqdes u_mqstat u_omqstat", "mq_notify f:mqdes u_notification",
    "mq_open s:u_name i:oflag u:mode u_attr", "mq_timedreceive f:mqdes u_msg_ptr msg_len u_msg_prio u_abs_timeout",
    "mq_timedsend f:mqdes s:u_msg_ptr msg_len u:msg_prio u_abs_timeout", "mq_unlink s:u_name",
    "mremap addr old_len new_len flags new_addr", "mseal start len flags", "msgctl i:msqid i:cmd buf",
    "msgget i:key i:msgflg", "msgrcv i:msqid msgp msgsz l:msgtyp i:msgflg", "msgsnd i:msqid msgp msgsz i:msgflg",
    "msync start len i:flags", "munlock start len", "munmap addr len",
    "name_to_handle_at d:dfd s:name handle mnt_id i:flag", "nanosleep rqtp rmtp",
    "newfstatat d:dfd s:filename statbuf i:flag", "open s:filename i:flags u:mode",
    "open_by_handle_at d:mountdirfd handle i:flags", "open_tree d:dfd s:filename u:flags",
    "open_tree_attr d:dfd s:filename u:flags uattr usize", "openat d:dfd s:filename i:flags u:mode",
    "openat2 d:dfd s:filename how usize", "perf_event_open attr_uptr i:pid i:cpu i:group_fd flags",
    "personality u:personality", "pidfd_getfd f:pidfd i:fd u:flags", "pidfd_open i:pid u:flags",
    "pidfd_send_signal f:pidfd i:sig info u:flags", "pipe fildes", "pipe2 fildes i:flags",
    "pivot_root s:new_root s:put_old", "pkey_alloc flags init_val", "pkey_free i:pkey",
    "pkey_mprotect start len prot i:pkey", "poll ufds u:nfds i:timeout_msecs",
    "ppoll ufds u:nfds tsp sigmask sigsetsize", "prctl i:option arg2 arg3 arg4 arg5", "pread64 f:fd buf count o:pos",
    "preadv f:fd vec vlen pos_l pos_h", "preadv2 f:fd vec vlen pos_l pos_h i:flags",
    "prlimit64 i:pid u:resource new_rlim old_rlim", "process_madvise f:pidfd vec vlen i:behavior u:flags",
    "process_mrelease f:pidfd u:flags", "process_vm_readv i:pid lvec liovcnt rvec riovcnt flags",
    "process_vm_writev i:pid lvec liovcnt rvec riovcnt flags", "pselect6 i:n inp outp exp tsp sig",
    "ptrace l:request l:pid addr data", "pwrite64 f:fd buf count o:pos", "pwritev f:fd vec vlen pos_l pos_h",
    "pwritev2 f:fd vec vlen pos_l pos_h i:flags", "quotactl u:cmd s:special u:id addr",
    "quotactl_fd f:fd u:cmd u:id addr", "read f:fd buf count", "readahead f:fd o:offset count",
    "readlink s:path buf i:bufsiz", "readlinkat d:dfd s:pathname buf i:bufsiz", "readv f:fd vec vlen",
    "reboot i:magic1 i:magic2 u:cmd arg", "recv f:fd ubuf size u:flags",
    "recvfrom f:fd ubuf size u:flags addr addr_len", "recvmmsg f:fd mmsg u:vlen u:flags timeout",
    "recvmsg f:fd msg u:flags", "remap_file_pages start size prot pgoff flags", "removexattr s:pathname s:name",
    "removexattrat d:dfd s:pathname u:at_flags s:name", "rename s:oldname s:newname",
    "renameat d:olddfd s:oldname d:newdfd s:newname", "renameat2 d:olddfd s:oldname d:newdfd s:newname u:flags",
    "request_key s:_type s:_description _callout_info i:destringid", "rmdir s:pathname",
    "rseq rseq u:rseq_len i:flags u:sig", "rt_sigaction i:sig act oact sigsetsize", "rt_sigpending uset sigsetsize",
    "rt_sigprocmask i:how nset oset sigsetsize", "rt_sigqueueinfo i:pid i:sig uinfo",
    "rt_sigsuspend unewset sigsetsize", "rt_sigtimedwait uthese uinfo uts sigsetsize",
    "rt_tgsigqueueinfo i:tgid i:pid i:sig uinfo", "sched_get_priority_max i:policy", "sched_get_priority_min i:policy",
    "sched_getaffinity i:pid u:len user_mask_ptr", "sched_getattr i:pid uattr u:usize u:flags",
    "sched_getparam i:pid param", "sched_getscheduler i:pid", "sched_rr_get_interval i:pid interval",
    "sched_setaffinity i:pid u:len user_mask_ptr", "sched_setattr i:pid uattr u:flags", "sched_setparam i:pid param",
    "sched_setscheduler i:pid i:policy param", "seccomp u:op u:flags uargs", "select i:n inp outp exp tvp",
    "semctl i:semid i:semnum i:cmd arg", "semget i:key i:nsems i:semflg", "semop i:semid tsops u:nsops",
    "semtimedop i:semid tsops u:nsops timeout", "send f:fd buff len u:flags", "sendfile f:out_fd f:in_fd offset count",
    "sendmmsg f:fd mmsg u:vlen u:flags", "sendmsg f:fd msg u:flags", "sendto f:fd buff len u:flags addr i:addr_len",
    "set_mempolicy i:mode nmask maxnode", "set_mempolicy_home_node start len home_node flags",
    "set_robust_list head len", "set_tid_address tidptr", "setdomainname s:name i:len", "setfsgid u:gid",
    "setfsuid u:uid", "setgid u:gid", "setgroups i:gidsetsize grouplist", "sethostname s:name i:len",
    "setitimer i:which value ovalue", "setns f:fd i:flags", "setpgid i:pid i:pgid",
    "setpriority i:which i:who i:niceval", "setregid u:rgid u:egid", "setresgid u:rgid u:egid u:sgid",
    "setresuid u:ruid u:euid u:suid", "setreuid u:ruid u:euid", "setrlimit u:resource rlim",
    "setsockopt f:fd i:level i:optname optval i:optlen", "settimeofday tv tz", "setuid u:uid",
    "setxattr s:pathname s:name value size i:flags", "setxattrat d:dfd s:pathname u:at_flags s:name uargs usize",
    "shmat i:shmid shmaddr i:shmflg", "shmctl i:shmid i:cmd buf", "shmdt s:shmaddr", "shmget i:key size i:shmflg",
    "shutdown f:fd i:how", "sigaltstack uss uoss", "signalfd f:ufd user_mask sizemask",
    "signalfd4 f:ufd user_mask sizemask i:flags", "socket i:family i:type i:protocol",
    "socketpair i:family i:type i:protocol usockvec", "splice f:fd_in off_in f:fd_out off_out len u:flags",
    "stat filename statbuf", "statfs s:pathname buf", "statmount req buf bufsize u:flags",
    "statx d:dfd s:filename u:flags u:mask buffer", "swapoff s:specialfile", "swapon s:specialfile i:swap_flags",
    "symlink s:oldname s:newname", "symlinkat s:oldname d:newdfd s:newname",
    "sync_file_range f:fd o:offset o:nbytes u:flags", "syncfs f:fd", "sysfs i:option arg1 arg2", "sysinfo info",
    "syslog i:type buf i:len", "tee f:fdin f:fdout len u:flags", "tgkill i:tgid i:pid i:sig", "time tloc",
    "timer_create i:which_clock timer_event_spec created_timer_id", "timer_delete i:timer_id",
    "timer_getoverrun i:timer_id", "timer_gettime i:timer_id setting",
    "timer_settime i:timer_id i:flags new_setting old_setting", "timerfd_create i:clockid i:flags",
    "timerfd_gettime f:ufd otmr", "timerfd_settime f:ufd i:flags utmr otmr", "times tbuf", "tkill i:pid i:sig",
    "truncate s:path l:length", "truncate64 s:path o:length", "umask i:mask", "umount2 s:name i:flags", "uname name",
    "unlink s:pathname", "unlinkat d:dfd s:pathname i:flag", "unshare unshare_flags", "userfaultfd i:flags",
    "ustat u:dev ubuf", "utime s:filename times", "utimensat d:dfd s:filename utimes i:flags",
    "utimes s:filename utimes", "vmsplice f:fd uiov nr_segs u:flags", "wait4 i:upid stat_addr i:options ru",
    "waitid i:which i:upid infop i:options ru", "write f:fd buf count", "writev f:fd vec vlen",
};
/* clang-format on */

static const struct {
    const char *call;
    const char *traced;
} renamed[] = {{"fstat", "newfstat"},      {"lstat", "newlstat"}, {"stat", "newstat"},
               {"sendfile", "sendfile64"}, {"umount2", "umount"}, {"uname", "newuname"}};

static const char *find_arguments(const char *call)
{
    const size_t length = strlen(call);
    for (size_t at = 0; at < LENGTH_OF(signatures); at++)
        if (strncmp(signatures[at], call, length) == 0 && signatures[at][length] == ' ')
            return signatures[at] + length;
    return NULL;
}

static void find_base(struct signature *signature, const char *call)
{
    static const char *const suffixes[] = {"_time64", "64", "32"};
    snprintf(signature->base, sizeof signature->base, "%s", strcmp(call, "mmap2") == 0 ? "mmap" : call);
    for (size_t at = 0; signature->is_32_bit && at < LENGTH_OF(suffixes); at++) {
        char shorter[sizeof signature->base];
        snprintf(shorter, sizeof shorter, "%.*s", (int)(strlen(call) - strlen(suffixes[at])), call);
        if (ends_with(call, suffixes[at]) && find_arguments(shorter) && strcmp(shorter, "getdents") != 0) {
            memcpy(signature->base, shorter, sizeof shorter);
            return;
        }
    }
}

static void set_type(struct signature *signature, uint32_t at, enum argument_type type)
{
    const bool is_word = type == ARGUMENT_WORD || type == ARGUMENT_TEXT;
    const bool is_wide = type == ARGUMENT_OFFSET || (!signature->is_32_bit && (is_word || type == ARGUMENT_LONG));
    signature->arguments[at].type = type;
    signature->spare_bits[at] = is_wide ? 0 : 32;
    signature->masks[at] = !is_wide && (is_word || type == ARGUMENT_UNSIGNED) ? UINT32_MAX : UINT64_MAX;
}

struct signature signature_of(const char *call, const char *arch, bool is_32_bit)
{
    const bool is_arm = starts_with(arch, "arm") || starts_with(arch, "aarch64");
    struct signature signature = {.is_32_bit = is_32_bit, .aligns_offsets = is_32_bit && is_arm};
    find_base(&signature, call);
    const char *rest = find_arguments(call) ?: find_arguments(signature.base) ?: "";
    if (strcmp(call, "clone") == 0 && (is_arm || is_32_bit))
        rest = " clone_flags newsp parent_tidptr tls child_tidptr";
    /* On i386, these two have their arguments in memory. */
    if (is_32_bit && !is_arm && (strcmp(call, "mmap") == 0 || strcmp(call, "select") == 0))
        rest = "";
    for (size_t length; *rest++; rest += length, signature.count++) {
        const bool has_type = rest[0] && rest[1] == ':';
        set_type(&signature, signature.count, has_type ? (enum argument_type)rest[0] : ARGUMENT_WORD);
        rest += has_type ? 2 : 0;
        length = strcspn(rest, " ");
        memcpy(signature.arguments[signature.count].name, rest, length);
    }
    return signature;
}

uint32_t numbered_argument(const char *name)
{
    const bool is_numbered =
        starts_with(name, "arg") && name[3] >= '0' && name[3] < '0' + PH_CALL_ARGUMENTS && !name[4];
    return is_numbered ? (uint32_t)(name[3] - '0') : PH_CALL_ARGUMENTS;
}

uint32_t signature_find(const struct signature *signature, const char *name)
{
    for (uint32_t at = 0; at < signature->count; at++)
        if (strcmp(signature->arguments[at].name, name) == 0)
            return at;
    return numbered_argument(name);
}

void signature_join_offsets(const struct signature *signature, uint64_t *registers)
{
    for (uint32_t at = 0, from = 0; at < signature->count; at++, from++) {
        const bool is_offset = signature->arguments[at].type == ARGUMENT_OFFSET;
        from += is_offset && signature->aligns_offsets && from % 2;
        if (from + is_offset >= PH_CALL_ARGUMENTS)
            registers[at] = 0;
        else
            registers[at] = is_offset ? (uint32_t)registers[from] | registers[from + 1] << 32 : registers[from];
        from += is_offset;
    }
}

const char *syscall_of_tracepoint(const char *traced)
{
    for (size_t at = 0; at < LENGTH_OF(renamed); at++)
        if (strcmp(renamed[at].traced, traced) == 0)
            return renamed[at].call;
    return traced;
}

const char *tracepoint_of_syscall(const char *call)
{
    for (size_t at = 0; at < LENGTH_OF(renamed); at++)
        if (strcmp(renamed[at].call, call) == 0)
            return renamed[at].traced;
    return call;
}
