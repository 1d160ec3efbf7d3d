package api

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// FindProgram returns the path of a Drover command, "drover" or
// "drover-desktop": the one beside the running program, or else on PATH.
func FindProgram(name string) (string, error) {
	if self, err := os.Executable(); err == nil {
		// On macOS that may be a link into Drover.app.
		if target, err := filepath.EvalSymlinks(self); err == nil {
			self = target
		}
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is neither beside this program nor on PATH; keep drover and drover-desktop in one folder", name)
	}
	return path, nil
}

// startEngine returns once some engine holds the data folder, ours or one that
// another client started at the same time.
func startEngine(ctx context.Context, home Home, program string) error {
	if err := os.MkdirAll(home.Private(), 0o700); err != nil {
		return fmt.Errorf("cannot create the data folder (%w); set DROVER_HOME to a folder of your own", err)
	}
	log, err := os.OpenFile(home.LogFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write to the data folder (%w); set DROVER_HOME to a folder of your own", err)
	}
	defer log.Close()
	before, err := log.Stat()
	if err != nil {
		return err
	}

	engine := exec.Command(program, "serve", "--on-demand") //nolint:noctx // It must outlive this client.
	engine.Dir = string(home)
	// Whoever happens to start the engine must give nothing to the tasks of others.
	engine.Env = append(SessionVariables(os.Environ()), "DROVER_HOME="+string(home))
	engine.Stderr = log
	engine.SysProcAttr = detached()
	if err := engine.Start(); err != nil {
		return fmt.Errorf("cannot start the engine: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- engine.Wait() }()

	for {
		select {
		case err := <-exited:
			if err != nil {
				return startFailure(home, log, before.Size(), err)
			}
			return nil
		default:
		}
		if running, _ := engineRunning(home); running {
			if client := answering(ctx, home); client != nil {
				client.Close()
				return nil
			}
		}
		if err := pause(ctx); err != nil {
			return fmt.Errorf("the engine did not start; see %s: %w", home.LogFile(), err)
		}
	}
}

// startFailure returns the engine's own last words.
func startFailure(home Home, log *os.File, offset int64, exit error) error {
	logged, _ := os.ReadFile(log.Name())
	said := string(logged[min(offset, int64(len(logged))):])
	if strings.TrimSpace(said) == "" {
		if _, err := log.WriteString("\n"); err != nil {
			return fmt.Errorf("cannot write to the data folder (%w); free some space on its disk", err)
		}
		return fmt.Errorf("the engine did not start: %w", exit)
	}
	if status, exited := errors.AsType[*exec.ExitError](exit); exited && status.ExitCode() == ExitDamaged {
		return &DamageError{lastWords(said), home.Database()}
	}
	return errors.New(lastWords(said))
}

func lastWords(stderr string) string {
	stderr = strings.TrimSpace(stderr)
	return strings.TrimPrefix(stderr[strings.LastIndexByte(stderr, '\n')+1:], "drover: ")
}

// ExitDamaged is the exit status of an engine on demand that cannot read its database.
const ExitDamaged = 4

// DamageError means that no engine can start until the database is put right; see [Recover].
type DamageError struct {
	Message  string
	Database Database
}

func (e *DamageError) Error() string { return e.Message }

// Recover runs `drover recover` for home, and returns what that said.
func Recover(ctx context.Context, home Home, program string) (string, error) {
	command := exec.CommandContext(ctx, program, "recover")
	command.Env = append(command.Environ(), "DROVER_HOME="+string(home))
	command.SysProcAttr = detached()
	said, err := command.Output()
	if failed, exited := errors.AsType[*exec.ExitError](err); exited && len(failed.Stderr) > 0 {
		err = errors.New(lastWords(string(failed.Stderr)))
	}
	return strings.TrimSpace(string(said)), err
}

// TaskVariable holds the task's id in an agent's environment.
const TaskVariable = "DROVER_TASK"
