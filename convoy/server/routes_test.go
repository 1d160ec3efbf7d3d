package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy"
	"drover/convoy/api"
)

// sendNothing names the client's methods that make no request.
var sendNothing = []string{"Close", "SendEnvironment", "AwaitExit"}

// declaredRoutes reads the patterns from the source, because a ServeMux does not list its own.
func declaredRoutes(t *testing.T) (patterns []string) {
	sources, err := filepath.Glob("routes_*.go")
	require.NoError(t, err)
	for _, file := range sources {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, found := range regexp.MustCompile(`mux\.Handle\("([A-Z]+ /[^"]+)"`).FindAllSubmatch(source, -1) {
			patterns = append(patterns, string(found[1]))
		}
	}
	return patterns
}

// sampleArgument returns a value with which a client's method gets as far as its request.
func sampleArgument(ctx context.Context, of reflect.Type) reflect.Value {
	switch {
	case of == reflect.TypeFor[context.Context]():
		return reflect.ValueOf(ctx)
	case of == reflect.TypeFor[io.Writer]():
		return reflect.ValueOf(io.Discard)
	case of.Kind() == reflect.String:
		return reflect.ValueOf("x").Convert(of)
	case of.Kind() == reflect.Func:
		return reflect.MakeFunc(of, func([]reflect.Value) []reflect.Value { return nil })
	}
	return reflect.Zero(of)
}

// callWithSamples calls a method of the client, and passes over what it returns.
func callWithSamples(ctx context.Context, method reflect.Value) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	signature := method.Type()
	var arguments []reflect.Value
	for parameter := range signature.Ins() {
		arguments = append(arguments, sampleArgument(ctx, parameter))
	}
	if signature.IsVariadic() {
		arguments = arguments[:len(arguments)-1]
	}
	method.Call(arguments)
}

func TestEveryRouteHasAClientMethodAndEveryMethodARoute(t *testing.T) {
	declared := declaredRoutes(t)
	reached := make(chan string, 16)
	mux := http.NewServeMux()
	for _, pattern := range append(declared, "/") {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			reached <- r.Pattern
			_, _ = io.WriteString(w, "{}")
		})
	}
	web := httptest.NewServer(mux)
	defer web.Close()
	client := api.NewClient(api.Endpoint{Port: web.Listener.Addr().(*net.TCPAddr).Port})
	defer client.Close()

	// One route belongs to the loan that Borrow returns.
	loan, err := client.Borrow(t.Context(), "x")
	require.NoError(t, err)
	require.NoError(t, loan.Return(t.Context()))

	unused := slices.Clone(declared)
	for described, method := range reflect.ValueOf(client).Methods() {
		if slices.Contains(sendNothing, described.Name) {
			continue
		}
		before := len(reached)
		callWithSamples(t.Context(), method)
		assert.Greater(t, len(reached), before, "%s makes no request", described.Name)
		for len(reached) > 0 {
			pattern := <-reached
			assert.NotEqual(t, "/", pattern, "%s has no route", described.Name)
			unused = slices.DeleteFunc(unused, func(other string) bool { return other == pattern })
		}
	}
	assert.Empty(t, unused, "these routes have no client method")
}

func TestEveryDeclaredRouteIsServed(t *testing.T) {
	routes := (&server{engine: &convoy.Engine{}}).routes()
	for _, pattern := range declaredRoutes(t) {
		method, path, _ := strings.Cut(pattern, " ")
		// No route has this method, so the reply lists those of the path, and no service is called.
		reply := httptest.NewRecorder()
		routes.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodOptions, path, nil))
		assert.Contains(t, reply.Header().Get("Allow"), method, pattern)
	}
}
