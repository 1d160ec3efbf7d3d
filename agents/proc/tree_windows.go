package proc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"
)

type tree struct{ job windows.Handle }

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

// askToLeave kills: a process without a console cannot be asked.
func askToLeave(leader *os.Process) { _ = leader.Kill() }

// startTree starts the process suspended, so that it is in its job before it
// can start another.
func startTree(cmd *exec.Cmd, _ string) (tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return tree{}, fmt.Errorf("create a job object: %w", err)
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err = cmd.Start(); err == nil {
		if err = enrol(job, cmd.Process.Pid); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return tree{}, err
	}
	return tree{job: job}, nil
}

func enrol(job windows.Handle, pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return fmt.Errorf("limit the job object: %w", err)
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return fmt.Errorf("open the new process: %w", err)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return fmt.Errorf("join the job object: %w", err)
	}
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return fmt.Errorf("resume the new process: %w", windows.NTStatus(status))
	}
	return nil
}

var isProcessInJob = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")

func (t tree) has(pid int32) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var in int32
	ok, _, _ := isProcessInJob.Call(uintptr(process), uintptr(t.job), uintptr(unsafe.Pointer(&in)))
	return ok != 0 && in != 0
}

// has goes by parents, because the job belongs to another process.
func (t Tree) has(pid int32) bool {
	// Ids are used again, so the parents can form a ring.
	const deepest = 16
	for range deepest {
		parent, err := (&process.Process{Pid: pid}).Ppid()
		if err != nil || parent == t.Leader {
			return err == nil
		}
		pid = parent
	}
	return false
}

func (t tree) end(<-chan struct{}) {
	_ = windows.TerminateJobObject(t.job, 1)
	_ = windows.CloseHandle(t.job)
}

// Adopt has nothing to do, as Sweep has not.
func Adopt(int, string) {}

// Sweep has nothing to do: Windows ends a job when the process that held it dies.
func Sweep(string) {}

// AwaitTools does nothing, since a tool that has outlived its engine cannot be found here.
func AwaitTools(string, string, time.Duration) {}
