package shell

// A shell's own `wait` passes whatever became of its background jobs. So a
// script that has any keeps their ids in __drover_jobs, and asks for each status.
const (
	// noteJob follows each &.
	noteJob = ` __drover_jobs="$__drover_jobs$! "; `
	// forgetJobs begins a subshell, which cannot wait for its parent's jobs.
	forgetJobs = `__drover_jobs=' '; `
	// checkEndedJobs ends the script. A job that still runs, such as a server, has not failed.
	checkEndedJobs = "\n\n" + `__drover_status $? && __drover_collect ended`
)

// jobFunctions stand in for `wait` and `kill`. A job that the script names to
// either is the script's own to judge, and one that was told to end (by SIGHUP,
// SIGINT or SIGTERM) has not failed.
const jobFunctions = forgetJobs +
	`__drover_forget() { for __drover_id; do case $__drover_jobs in *" $__drover_id "*) ` +
	`__drover_jobs="${__drover_jobs%% $__drover_id *} ${__drover_jobs#* $__drover_id }";; esac; done; }; ` +
	`__drover_collect() { __drover_failure=0; while [ "$__drover_jobs" != ' ' ]; do ` +
	`__drover_jobs=${__drover_jobs# }; __drover_id=${__drover_jobs%% *}; __drover_jobs=" ${__drover_jobs#* }"; ` +
	`if [ "$1" = ended ] && command kill -0 "$__drover_id" 2>/dev/null; then continue; fi; ` +
	`command wait "$__drover_id" && :; __drover_s=$?; case $__drover_s in 0|129|130|143) ;; *) __drover_failure=$__drover_s;; esac; ` +
	`done; return "$__drover_failure"; }; ` +
	`kill() { case ${1-} in -0) ;; *) __drover_forget "$@";; esac; command kill "$@"; }; ` +
	`wait() { if [ $# = 0 ]; then __drover_collect all && command wait; else __drover_forget "$@"; command wait "$@"; fi; }; `
