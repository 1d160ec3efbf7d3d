package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func post(t *testing.T, body string) *http.Request {
	return httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://127.0.0.1:4000/", strings.NewReader(body))
}

func serve(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, r)
	return reply
}

var echo = withBody(func(_ context.Context, m api.Message) (api.Message, error) { return m, nil })

func TestOnlyALocalProgramWithTheTokenGetsThrough(t *testing.T) {
	guarded := (&server{endpoint: api.Endpoint{Port: 4000, Token: "token"}}).guard(echo)
	for _, c := range []struct {
		token, host, origin, body string
		status                    int
	}{
		{"token", "127.0.0.1:4000", "", "", http.StatusOK},
		{"token", "localhost:4000", "http://localhost:4000", "", http.StatusOK},
		{"", "127.0.0.1:4000", "", "", http.StatusUnauthorized},
		{"toke", "127.0.0.1:4000", "", "", http.StatusUnauthorized},
		{"token", "shop.test:4000", "", "", http.StatusForbidden},
		{"token", "127.0.0.1:4000", "http://localhost:3000", "", http.StatusForbidden},
		{"token", "127.0.0.1:4000", "null", "", http.StatusForbidden},
		{"token", "127.0.0.1:4000", "", `{"text":`, http.StatusBadRequest},
	} {
		r := post(t, c.body)
		r.Host = c.host
		r.Header.Set("Authorization", "Bearer "+c.token)
		r.Header.Set("Origin", c.origin)
		assert.Equal(t, c.status, serve(guarded, r).Code, "%+v", c)
	}
}

func TestARefusalKeepsItsCodeAndAFailureHasNone(t *testing.T) {
	for failure, status := range map[error]int{
		task.Refuse(task.CodeInvalid, "No."):                             http.StatusBadRequest,
		task.Refuse(task.CodeNotFound, "No."):                            http.StatusNotFound,
		fmt.Errorf("wrapped: %w", task.Refuse(task.CodeConflict, "No.")): http.StatusConflict,
		errors.New("No."): http.StatusInternalServerError,
	} {
		reply := serve(plain(func(context.Context) (empty, error) { return done(failure) }), post(t, ""))
		assert.Equal(t, status, reply.Code)
		var refusal task.Refusal
		require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &refusal))
		assert.Equal(t, "No.", refusal.Message)
		assert.Equal(t, status == http.StatusInternalServerError, refusal.Code == "")
	}
}

func TestAStreamThatFailsHalfwayCannotPassForAWholeOne(t *testing.T) {
	failingAfter := func(written string) http.Handler {
		return stream("text/x-diff", func(_ context.Context, _ request, w io.Writer) error {
			_, _ = io.Copy(w, strings.NewReader(written))
			return task.Refuse(task.CodeNotFound, "No.")
		})
	}
	assert.Equal(t, http.StatusNotFound, serve(failingAfter(""), post(t, "")).Code)
	assert.PanicsWithValue(t, http.ErrAbortHandler, func() { serve(failingAfter("half a patch"), post(t, "")) })
}

func TestAnEngineIsQuietOnlyOnceTheLastRequestHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clients activity
		clients.add(2)
		clients.add(-1)
		time.Sleep(time.Hour)
		assert.Zero(t, clients.quiet())
		clients.add(-1)
		time.Sleep(time.Minute)
		assert.Equal(t, time.Minute, clients.quiet())
	})
}
