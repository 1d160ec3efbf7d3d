package codex

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"drover/agents"
	"drover/agents/cloud"
	"drover/agents/proc"
	"drover/agents/renewal"
	"drover/convoy/task"
)

const (
	// noRenewal names an address to which no request can be sent.
	noRenewal = "CODEX_REFRESH_TOKEN_URL_OVERRIDE=drover:renews-outside-the-sandbox"
	// renewsAhead is how long before its expiry Codex renews a token.
	renewsAhead = 5 * time.Minute
	// renewsAfter is the age at which it renews a token that names no expiry.
	renewsAfter = 8 * 24 * time.Hour
)

// signInSettings is the part of config.toml that says who is paid, and how.
type signInSettings struct {
	Store     string `toml:"cli_auth_credentials_store"`
	Provider  string `toml:"model_provider"`
	Providers map[string]struct {
		KeyVariable string `toml:"env_key"`
		UsesOpenAI  bool   `toml:"requires_openai_auth"`
	} `toml:"model_providers"`
}

// storedSignIn is auth.json.
type storedSignIn struct {
	Mode   string `json:"auth_mode"`
	Key    string `json:"OPENAI_API_KEY"`
	Tokens struct {
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
	} `json:"tokens"`
	Renewed time.Time `json:"last_refresh"`
}

func readStored(own fs.FS) (stored storedSignIn) {
	// Codex itself says what is wrong with a file that cannot be read.
	_ = agents.DecodeSettings(own, "auth.json", &stored)
	return stored
}

// subscribed allows for the key that some releases store beside a ChatGPT sign-in.
func (s storedSignIn) subscribed() bool { return s.Tokens.Refresh != "" && s.Mode != "apikey" }

// dueWithin reports whether Codex would renew the token before this much time has passed.
func (s storedSignIn) dueWithin(span time.Duration) bool {
	if !s.subscribed() {
		return false
	}
	// The token is a JWT, whose second part holds its claims.
	_, rest, _ := strings.Cut(s.Tokens.Access, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	decoded, _ := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct{ Exp int64 }
	if json.Unmarshal(decoded, &claims) != nil || claims.Exp == 0 {
		return !s.Renewed.IsZero() && time.Since(s.Renewed) > renewsAfter-span
	}
	return time.Until(time.Unix(claims.Exp, 0)) < renewsAhead+span
}

// SignIn prefers the ChatGPT sign-in to an exported key, as Codex's own screen does.
func (Adapter) SignIn(_ string, env proc.Env, disk agents.Disk) agents.SignIn {
	folder := cmp.Or(env.Get("CODEX_HOME"), filepath.Join(env.Home(), ".codex"))
	var settings signInSettings
	content, _ := agents.ReadSettings(disk(folder), "config.toml")
	_ = toml.Unmarshal(content, &settings)

	var signIn agents.SignIn
	provider, custom := settings.Providers[settings.Provider]
	switch service := cloud.ServiceOf(settings.Provider); {
	case service != "":
		signIn = agents.ByCloud(cloud.Find(service, env, disk))
	case provider.KeyVariable != "":
		signIn.Payer = task.Payer{Kind: task.PayerKey, Variable: task.OneLine(provider.KeyVariable, 80)}
	case provider.UsesOpenAI || !custom && cmp.Or(settings.Provider, "openai") == "openai":
		signIn = byOpenAI(settings.Store, readStored(disk(folder)), env)
	}
	if env.Get(keyVariable) == "" || signIn.Payer.Withheld != "" {
		// Codex takes no lock while it renews, and does so as it starts, whatever the provider.
		signIn.Renewal = renewal.Signs{
			Due:       func() bool { return readStored(disk(folder)).dueWithin(0) },
			StartLock: filepath.Join(folder, "drover-renewal.lock"),
		}
		signIn.Outside = cmp.Or(signIn.Outside, outsideRenewal(disk(folder)))
		signIn.Outside.Env = []string{noRenewal}
	}
	return signIn
}

// outsideRenewal renews early enough for a whole turn, since the sandbox goes on showing the file that it started with.
func outsideRenewal(own fs.FS) *agents.OutsideRenewal {
	// A turn's clock stands still while it waits for the user.
	const waiting = time.Hour
	return &agents.OutsideRenewal{
		Due: func(runsFor time.Duration) bool {
			if runsFor > 0 {
				runsFor += waiting
			}
			return readStored(own).dueWithin(runsFor)
		},
		Renew: func(cli agents.CLI) error {
			// Codex renews a token that is due as it starts. Any other it must be asked to.
			early := !readStored(own).dueWithin(0)
			_, err := ask(cli, call(methodAccount, json.RawMessage(fmt.Sprintf(`{"refreshToken":%t}`, early))))
			return err
		},
	}
}

func byOpenAI(store string, stored storedSignIn, env proc.Env) (signIn agents.SignIn) {
	exported := env.Get(keyVariable) != ""
	switch {
	case store == "keyring" || store == "auto" && stored == storedSignIn{}:
		signIn.OutOfReach = agents.InKeychain
	case stored.subscribed():
		signIn.Payer.Kind = task.PayerSubscription
	case exported:
		return agents.SignIn{Payer: task.Payer{Kind: task.PayerKey, Variable: keyVariable}}
	case stored.Key != "":
		signIn.Payer.Kind = task.PayerKey
	}
	if exported {
		signIn.Payer.Withheld = keyVariable
	}
	return signIn
}

// SignInFiles implements [agents.SignInKeeper].
func (Adapter) SignInFiles(env proc.Env) []string {
	return agents.In(cmp.Or(env.Get("CODEX_HOME"), "~/.codex"), "auth.json")
}
