package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"drover/convoy/task"
)

// reply serves a call that returns one JSON value.
func reply[Out any](call func(context.Context, request) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		out, err := call(r.Context(), request{r})
		if err != nil {
			writeError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, out)
	}
}

// accept is reply for a call that also takes a JSON body, which may be empty.
func accept[In, Out any](call func(context.Context, request, In) (Out, error)) http.HandlerFunc {
	return reply(func(ctx context.Context, r request) (out Out, err error) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil && !errors.Is(err, io.EOF) {
			return out, task.Refuse(task.CodeInvalid, "The request could not be read (%v); send JSON, with a prompt of at most 1 MiB.", err)
		}
		return call(ctx, r, in)
	})
}

// empty is the reply of a call that returns nothing.
type empty struct{}

func done(err error) (empty, error) { return empty{}, err }

// stream serves a call that writes as it goes.
func stream(contentType string, call func(context.Context, request, io.Writer) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		out := &flushing{w: w}
		err := call(r.Context(), request{r}, out)
		switch {
		case err == nil:
			_ = http.NewResponseController(w).Flush()
		case !out.begun:
			writeError(w, err)
		default:
			// Breaks the connection, so that half a patch cannot pass for a whole one.
			panic(http.ErrAbortHandler)
		}
	}
}

type flushing struct {
	w     http.ResponseWriter
	begun bool
}

func (f *flushing) Write(data []byte) (int, error) {
	f.begun = true
	n, err := f.w.Write(data)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}

func writeError(w http.ResponseWriter, err error) {
	refusal, refused := errors.AsType[*task.Refusal](err)
	switch {
	case !refused:
		writeJSON(w, http.StatusInternalServerError, task.Refusal{Message: err.Error()})
	case refusal.Code == task.CodeInvalid:
		writeJSON(w, http.StatusBadRequest, refusal)
	case refusal.Code == task.CodeNotFound:
		writeJSON(w, http.StatusNotFound, refusal)
	default:
		writeJSON(w, http.StatusConflict, refusal)
	}
}

// writeJSON sends the whole reply before it returns, so an engine that exits
// right afterwards has still answered.
func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	data, err := json.Marshal(value)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.WriteHeader(status)
	_, _ = (&flushing{w: w}).Write(data)
}
