package server

import (
	"context"
	"net/http"

	"drover/convoy/task"
)

// These serve a method of the engine as it is: with the id or the name in the
// path, the JSON body, both, or neither.

func plain[Out any](call func(context.Context) (Out, error)) http.HandlerFunc {
	return reply(func(ctx context.Context, _ request) (Out, error) { return call(ctx) })
}

func withBody[In, Out any](call func(context.Context, In) (Out, error)) http.HandlerFunc {
	return accept(func(ctx context.Context, _ request, in In) (Out, error) { return call(ctx, in) })
}

func byID[ID ~string, Out any](call func(context.Context, ID) (Out, error)) http.HandlerFunc {
	return reply(func(ctx context.Context, r request) (Out, error) { return call(ctx, ID(r.PathValue("id"))) })
}

func byIDWithBody[ID ~string, In, Out any](call func(context.Context, ID, In) (Out, error)) http.HandlerFunc {
	return accept(func(ctx context.Context, r request, in In) (Out, error) { return call(ctx, ID(r.PathValue("id")), in) })
}

func byTask[Out any](call func(context.Context, task.Ref) (Out, error)) http.HandlerFunc {
	return reply(func(ctx context.Context, r request) (Out, error) { return call(ctx, r.task()) })
}

func byTaskWithBody[In, Out any](call func(context.Context, task.Ref, In) (Out, error)) http.HandlerFunc {
	return accept(func(ctx context.Context, r request, in In) (Out, error) { return call(ctx, r.task(), in) })
}

func byName[Out any](call func(context.Context, string) (Out, error)) http.HandlerFunc {
	return reply(func(ctx context.Context, r request) (Out, error) { return call(ctx, r.PathValue("name")) })
}

func byNameWithBody[In, Out any](call func(context.Context, string, In) (Out, error)) http.HandlerFunc {
	return accept(func(ctx context.Context, r request, in In) (Out, error) { return call(ctx, r.PathValue("name"), in) })
}
