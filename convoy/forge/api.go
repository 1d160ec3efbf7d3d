package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"drover/convoy/task"
)

// ask makes one request of the API, and returns every JSON value of the reply.
func ask[T any](ctx context.Context, t tool, body []byte, args ...string) (values []T, err error) {
	var out bytes.Buffer
	if err := t.run(ctx, bytes.NewReader(body), &out, append([]string{"api", "--hostname", t.host}, args...)...); err != nil {
		// The tools print the reason for a refused request in the reply only.
		var reply struct{ Errors []struct{ Message string } }
		if refusal, ok := errors.AsType[*task.Refusal](err); ok && json.Unmarshal(out.Bytes(), &reply) == nil && len(reply.Errors) > 0 {
			refusal.Message += " " + task.OneLine(reply.Errors[0].Message, 300)
		}
		return nil, err
	}
	for decoder := json.NewDecoder(&out); len(values) == 0 || decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, task.Refuse(task.CodeRemote, "%s gave an answer that Drover cannot read (%v). Update it, then try again.", t.kind.Program(), err)
		}
		values = append(values, value)
	}
	return values, nil
}

func get[T any](ctx context.Context, t tool, path string) (value T, err error) {
	values, err := ask[T](ctx, t, nil, path)
	if err != nil {
		return value, err
	}
	return values[0], nil
}

// pages returns every page of a reply.
func pages[T any](ctx context.Context, t tool, path string) ([]T, error) {
	return ask[T](ctx, t, nil, "--paginate", path+"?per_page=100")
}

func post[In, Out any](ctx context.Context, t tool, path string, request In) (value Out, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return value, err
	}
	values, err := ask[Out](ctx, t, body, "--method", "POST", "--header", "Content-Type: application/json", "--input", "-", path)
	if err != nil {
		return value, err
	}
	return values[0], nil
}
