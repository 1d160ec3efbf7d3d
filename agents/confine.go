package agents

import (
	"errors"
	"os"
	"path/filepath"

	"drover/agents/proc"
	"drover/convoy/task"
)

// Confine returns the spec of the job's CLI inside its sandbox, with its own state, its sign-in and the turn's folder.
// It leaves the spec alone in any other mode than full. Call release when the CLI has ended.
func (job Job) Confine(spec proc.Spec) (_ proc.Spec, release func(), err error) {
	switch {
	case job.Turn.Mode != task.ModeFull:
		return spec, func() {}, nil
	case job.Sandbox == nil:
		return spec, nil, errors.New("the mode full has no sandbox here")
	}
	opened, spec, stopRenewing := job.keepSignedIn(spec)
	job.Sandbox = new(job.Sandbox.With(opened))
	spec, leave, err := job.confineWithState(spec)
	if err != nil {
		stopRenewing()
		return spec, nil, err
	}
	return spec, func() {
		stopRenewing()
		leave()
	}, nil
}

func (job Job) confineWithState(spec proc.Spec) (_ proc.Spec, release func(), err error) {
	state := job.state(spec.Env)
	own, err := state.open(spec.Env)
	if err != nil {
		return spec, nil, err
	}
	own.Records = []string{job.Turn.Folder}
	if spec, release, err = job.confineWithNetwork(job.Sandbox.With(own), spec); err != nil || state.Temp == nil {
		return spec, release, err
	}
	temp := spec.Env.Get("TMPDIR")
	files, env := state.Temp(temp)
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(temp, file.Name), file.Content, 0o600); err != nil {
			release()
			return spec, nil, err
		}
	}
	spec.Env = spec.Env.With(env...)
	return spec, release, nil
}
