package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"drover/convoy/task"
)

// ask makes one request of the API, and returns every JSON value of the reply.
func ask[T any](ctx context.Context, t tool, body []byte, args ...string) (values []T, err error) {
	var out bytes.Buffer
	if err := t.request(ctx, bytes.NewReader(body), &out, args...); err != nil {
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
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return ask[T](ctx, t, nil, "--paginate", path+separator+"per_page=100")
}

// unlessAbsent passes over a part of the API that a site does not have, being old or having it switched off.
func unlessAbsent(err error) error {
	if failureOf(err).status == http.StatusNotFound {
		return nil
	}
	return err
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
