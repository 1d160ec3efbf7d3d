package acp_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/acp"
	"drover/convoy/task"
)

const (
	byBrowser  = `{"id":"browser","name":"Log in","description":"With your account"}`
	byVariable = `{"id":"key","name":"Key","type":"env_var","vars":[{"name":"GOAT_KEY"}]}`
	byTerminal = `{"id":"tui","name":"TUI","type":"terminal"},{"id":"old","name":"Old","_meta":{"terminal-auth":{"command":"goat"}}}`
)

// signedOutAgent is a live custom agent that has refused to open a session.
type signedOutAgent struct {
	decoder agents.Decoder
	out     agents.Output
}

func newSignedOutAgent(asks bool, methods string) *signedOutAgent {
	turn := agents.Turn{Options: task.Options{Mode: task.ModeFull}, Worktree: worktree, Asks: asks}
	a := &signedOutAgent{decoder: acp.Custom{ID: "goat"}.NewDecoder(turn)}
	a.decoder.Start(&a.out)
	a.answer(`"result":{"protocolVersion":1,"authMethods":[` + methods + `]}`)
	a.refuse()
	return a
}

func (a *signedOutAgent) answer(body string) {
	a.decoder.Line(task.Stdout, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,%s}`, len(a.out.Input), body), &a.out)
}

func (a *signedOutAgent) refuse() {
	a.answer(`"error":{"code":-32000,"message":"Authentication required"}`)
}

func (a *signedOutAgent) decide(allow bool) {
	asked := a.out.Events[slices.IndexFunc(a.out.Events, func(e task.Event) bool { return e.Kind == task.EventAsk })]
	a.decoder.(agents.Decider).Decide(task.Decision{Key: asked.Key, Allow: allow}, &a.out)
}

// sent returns the methods called and the ways to sign in that were chosen, after the first two requests.
func (a *signedOutAgent) sent() (names []string) {
	for _, match := range regexp.MustCompile(`"method(?:Id)?":"([^"]+)"`).FindAllSubmatch(bytes.Join(a.out.Input[2:], nil), -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func (a *signedOutAgent) failedToSignIn() bool {
	return a.out.Over && slices.ContainsFunc(a.out.Events, func(e task.Event) bool { return e.Failure != nil && e.Failure.Reason == task.Auth })
}

func TestAKeyInTheEnvironmentSignsAnAgentInUnasked(t *testing.T) {
	a := newSignedOutAgent(true, byBrowser+","+byVariable)
	a.answer(`"result":{}`)
	a.answer(`"result":{"sessionId":"s"}`)
	assert.Equal(t, []string{"authenticate", "key", "session/new", "session/prompt"}, a.sent())
	assert.Nil(t, forwarded(a.out))
}

func TestASignInThatMayOpenABrowserWaitsForLeaveInEveryMode(t *testing.T) {
	for _, allow := range []bool{true, false} {
		a := newSignedOutAgent(true, byTerminal+","+byBrowser+","+byVariable)
		a.answer(`"error":{"code":-32603,"message":"GOAT_KEY is not set"}`)
		require.Equal(t, "Log in: With your account", forwarded(a.out).Target)
		require.Equal(t, []string{"authenticate", "key"}, a.sent())

		a.decide(allow)
		if allow {
			a.answer(`"result":null`)
			assert.Equal(t, []string{"authenticate", "key", "authenticate", "browser", "session/new"}, a.sent())
			a.refuse()
		} else {
			assert.Len(t, a.sent(), 2)
		}
		assert.True(t, a.failedToSignIn())
	}
}

func TestNoSignInStartsThatNobodyCouldFinish(t *testing.T) {
	for _, a := range []*signedOutAgent{newSignedOutAgent(false, byBrowser), newSignedOutAgent(true, byTerminal), newSignedOutAgent(true, "")} {
		assert.Empty(t, a.sent())
		assert.True(t, a.failedToSignIn())
	}
}
