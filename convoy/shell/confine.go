package shell

import (
	"context"

	"drover/agents/hosts"
	"drover/agents/proc"
	"drover/agents/sandbox"
)

// confine returns the spec in the job's sandbox, if it has one. Call release when the command has ended.
func (job Job) confine(ctx context.Context, spec proc.Spec, r *Run) (_ proc.Spec, release func(), err error) {
	if job.Sandbox == nil {
		return spec, func() {}, nil
	}
	policy, err := job.Sandbox(ctx)
	if err != nil || policy == nil {
		return spec, func() {}, err
	}
	network := sandbox.Network{Publish: job.Serves, Published: r.notePort}
	return hosts.ForCommand(ctx, *policy, spec.Env).With(sandbox.Policy{Network: network}).Confine(spec)
}
