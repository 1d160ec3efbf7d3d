package acp

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/task"
)

// signInKey names the request for leave to sign in. The key of a tool's request ends in a number.
const signInKey = "sign-in"

// authMethod is a way to sign in that an agent offers. The SDK has dropped the type env_var, but agents have not.
type authMethod struct {
	ID          sdk.AuthMethodId `json:"id"`
	Type        string           `json:"type"`
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Meta        struct {
		// Terminal is how agents marked a sign-in at the terminal before it had a type.
		Terminal json.RawMessage `json:"terminal-auth"`
	} `json:"_meta"`
}

// readsVariables reports whether the method only takes a key from the environment.
func (m authMethod) readsVariables() bool { return m.Type == "env_var" }

// mayOpenBrowser reports whether the agent does the signing in, by means that it does not declare.
func (m authMethod) mayOpenBrowser() bool {
	return (m.Type == "" || m.Type == "agent") && m.Meta.Terminal == nil
}

// methodsToTry returns the methods that need nobody, and then the agent's first of those that may.
func methodsToTry(initialized json.RawMessage) (methods []authMethod) {
	var offered struct {
		Methods []authMethod `json:"authMethods"`
	}
	// An agent whose list cannot be read may well need no sign-in.
	_ = json.Unmarshal(initialized, &offered)
	for _, method := range offered.Methods {
		if method.readsVariables() {
			methods = append(methods, method)
		}
	}
	if at := slices.IndexFunc(offered.Methods, authMethod.mayOpenBrowser); at >= 0 {
		methods = append(methods, offered.Methods[at])
	}
	return methods
}

// wantsSignIn reports whether an error leaves the agent waiting to be authenticated.
func (d *decoder) wantsSignIn(cause *sdk.RequestError) bool {
	return d.phase == authenticating || d.phase == opening && cause.Code == codeAuthRequired
}

// signIn tries the next method, or fails the turn for cause if none is left. A method
// that may open a browser is a request for permission, so it never starts unattended.
func (d *decoder) signIn(cause *sdk.RequestError, out *agents.Output) {
	d.signedOut = d.failure(cause)
	d.signedOut.Reason = task.Auth
	switch {
	case len(d.authMethods) > 0 && d.authMethods[0].readsVariables():
		d.authenticate(out)
	case len(d.authMethods) > 0 && d.turn.Asks:
		method := d.authMethods[0]
		offer := task.OneLine(strings.TrimSuffix(method.Name+": "+method.Description, ": "), 300)
		d.phase = awaitingLeave
		out.Ask(signInKey, task.Request{Operation: task.OpOther, Permission: "its sign-in, which may open a browser", Target: offer})
	default:
		d.fail(d.signedOut, out)
	}
}

func (d *decoder) decideSignIn(allow bool, out *agents.Output) {
	switch {
	case d.phase != awaitingLeave:
	case allow:
		d.authenticate(out)
	default:
		d.fail(d.signedOut, out)
	}
}

func (d *decoder) authenticate(out *agents.Output) {
	method := d.authMethods[0]
	d.authMethods = d.authMethods[1:]
	out.Notice("The agent asked to be signed in, so Drover chose its method “" + task.OneLine(method.Name, 80) + "”.")
	ask(d, authenticating, sdk.AgentMethodAuthenticate, sdk.AuthenticateRequest{MethodId: method.ID}, out)
}
