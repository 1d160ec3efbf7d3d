package agents

import (
	"os"
	"slices"
	"time"

	"drover/agents/cloud"
	"drover/agents/proc"
	"drover/agents/renewal"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

// SignInReader is an adapter that can tell how its CLI will sign in.
type SignInReader interface {
	// SignIn reads only the user's own settings, never a project's: those are the
	// agent's to write, and must not open a cloud account. The model may be empty.
	SignIn(model string, env proc.Env, disk Disk) SignIn
}

// SignInKeeper is an adapter whose CLI writes a file when the user signs in.
type SignInKeeper interface {
	// SignInFiles returns paths as those of [State] are written.
	SignInFiles(env proc.Env) []string
}

// SignedInSince reports whether a CLI has stored a sign-in after a time. It cannot tell of one in a keychain.
func SignedInSince(adapter Adapter, env proc.Env, since time.Time) bool {
	keeper, ok := adapter.(SignInKeeper)
	return ok && slices.ContainsFunc(sandbox.Expand(env, keeper.SignInFiles(env)...), func(path string) bool {
		info, err := os.Stat(path)
		// A time in the future would end every later pause too.
		return err == nil && info.ModTime().After(since) && !info.ModTime().After(time.Now())
	})
}

// SignIn is how a CLI will sign in, by its settings and its environment.
type SignIn struct {
	// Payer stands unless the CLI reports another. The CLI is not given Payer.Withheld.
	Payer   task.Payer
	Renewal renewal.Signs
	// Outside is nil for a CLI that can renew its sign-in in the sandbox.
	Outside *OutsideRenewal
	// Cloud holds the files of the cloud account that the CLI is set to use.
	Cloud cloud.Account
	// OutOfReach says why the sign-in cannot work in the sandbox. It completes "its sign-in".
	OutOfReach string
}

// InKeychain is the [SignIn.OutOfReach] of a sign-in that the CLI keeps in the system's keychain.
const InKeychain = "is in the system's keychain, which the sandbox cannot reach"

// SignInOf returns how an adapter's CLI will sign in. It reads a few small files.
func SignInOf(adapter Adapter, model string, env proc.Env) SignIn {
	reader, ok := adapter.(SignInReader)
	if !ok {
		return SignIn{}
	}
	return reader.SignIn(model, env, os.DirFS)
}

// ByCloud returns the sign-in of a CLI that is set to use a cloud account.
func ByCloud(account cloud.Account) SignIn {
	signIn := SignIn{Payer: task.Payer{Kind: task.PayerCloud, Cloud: account.Service}, Cloud: account, OutOfReach: account.OutOfReach}
	if session := account.Session; session != nil {
		signIn.Outside = &OutsideRenewal{
			Due:   func(time.Duration) bool { return session.Due() },
			Renew: func(CLI) error { return session.Renew() },
		}
	}
	return signIn
}

// Env returns env without the exported key that would replace the user's chosen sign-in.
func (s SignIn) Env(env proc.Env) proc.Env {
	if s.Payer.Withheld == "" {
		return env
	}
	return env.Without(s.Payer.Withheld)
}

// PaidBy reports what the CLI says is paying for the turn. The last report stands.
func (o *Output) PaidBy(payer task.Payer) {
	o.Emit(task.Event{Kind: task.EventPayer, Payer: &payer})
}

// ProviderSignIn is what Drover's own plugin reports from inside a CLI that has many providers.
type ProviderSignIn struct {
	Provider string `json:"provider"`
	// OAuth says that the user signed in with a browser, and Key that the provider has a key.
	OAuth bool `json:"oauth"`
	Key   bool `json:"key"`
	// Variable holds that key, if it comes from the environment.
	Variable string `json:"variable"`
}

// Payer returns what pays for the provider's requests.
func (p ProviderSignIn) Payer() task.Payer {
	variable := task.OneLine(p.Variable, 80)
	switch service := cloud.ServiceOf(p.Provider); {
	case service != "":
		return task.Payer{Kind: task.PayerCloud, Cloud: service}
	case p.OAuth:
		return task.Payer{Kind: task.PayerSubscription, Variable: variable}
	case p.Key:
		return task.Payer{Kind: task.PayerKey, Variable: variable}
	}
	return task.Payer{Kind: task.PayerUnknown}
}
