package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/agents/cloud"
	"drover/agents/proc"
	"drover/agents/renewal"
	"drover/convoy/task"
)

const (
	keyVariable = "ANTHROPIC_API_KEY"
	// gatewayVariable outranks the key and the subscription. planVariable holds a subscription's long-lived token.
	gatewayVariable = "ANTHROPIC_AUTH_TOKEN"
	planVariable    = "CLAUDE_CODE_OAUTH_TOKEN"
	// renewsAhead is how long before its expiry the CLI renews a token.
	renewsAhead = 5 * time.Minute
)

// cloudSwitch is a variable that sets the CLI to use a cloud, and the one that has it send no credentials there.
type cloudSwitch struct{ use, skipSignIn, service string }

var cloudSwitches = []cloudSwitch{
	{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH", cloud.Bedrock},
	{"CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_SKIP_MANTLE_AUTH", cloud.Bedrock},
	{"CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH", cloud.Bedrock},
	{"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH", cloud.Vertex},
	{"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_SKIP_ANTHROPIC_GOOGLE_CLOUD_AUTH", cloud.Vertex},
	{"CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH", cloud.Azure},
}

// userFiles is what the user's own files say of signing in. Like the CLI, it passes over a file that cannot be read.
type userFiles struct {
	disk agents.Disk
	// store is the folder of the stored sign-in.
	store    string
	settings struct {
		Env                               map[string]settingText
		APIKeyHelper, AWSCredentialExport string
	}
	account struct {
		Subscriber *struct{} `json:"oauthAccount"`
		// Answers holds the last 20 characters of each key that the CLI's own screen has asked about.
		Answers struct{ Approved, Rejected []string } `json:"customApiKeyResponses"`
	}
}

// settingText is a string, or a number or a boolean that people write in its place.
type settingText string

func (t *settingText) UnmarshalJSON(value []byte) error {
	if json.Unmarshal(value, (*string)(t)) != nil {
		*t = settingText(value)
	}
	return nil
}

func ownFolder(env proc.Env) string {
	return cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(env.Home(), ".claude"))
}

func storeFolder(env proc.Env) string {
	return cmp.Or(env.Get("CLAUDE_SECURESTORAGE_CONFIG_DIR"), ownFolder(env))
}

// RenewalLock returns the folder that exists while the CLI renews its subscription's token.
func RenewalLock(env proc.Env) string { return filepath.Join(storeFolder(env), ".oauth_refresh.lock") }

func readUserFiles(env proc.Env, disk agents.Disk) userFiles {
	files := userFiles{disk: disk, store: storeFolder(env)}
	_ = agents.DecodeSettings(disk(ownFolder(env)), "settings.json", &files.settings)
	if env.Get(keyVariable) == "" && runtime.GOOS != "darwin" {
		return files
	}
	// This file holds every project's history, and often passes the limit on settings.
	account, _ := fs.ReadFile(disk(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), env.Home())), ".claude.json")
	_ = json.Unmarshal(bytes.TrimPrefix(account, []byte("\ufeff")), &files.account)
	return files
}

// storedToken returns when the subscription's token expires. On macOS it is in the keychain instead.
func (f userFiles) storedToken() (expires time.Time, stored bool) {
	var credentials struct {
		Token struct {
			RefreshToken string
			ExpiresAt    float64
		} `json:"claudeAiOauth"`
	}
	_ = agents.DecodeSettings(f.disk(f.store), ".credentials.json", &credentials)
	return time.UnixMilli(int64(credentials.Token.ExpiresAt)), credentials.Token.RefreshToken != ""
}

func (f userFiles) due() bool {
	expires, stored := f.storedToken()
	return stored && time.Until(expires) < renewsAhead
}

// prefersSubscription reports whether the CLI's own screen would leave an exported key unused, or ask first.
// Without a screen the CLI always takes the key.
func (f userFiles) prefersSubscription(env proc.Env) bool {
	key := strings.TrimSpace(env.Get(keyVariable))
	tail := key[max(0, len(key)-20):]
	_, stored := f.storedToken()
	switch {
	case key == "" || f.settings.Env[keyVariable] != "" || slices.Contains(f.account.Answers.Approved, tail):
		return false
	case slices.Contains(f.account.Answers.Rejected, tail):
		return true
	case env.Get("ANTHROPIC_BASE_URL") != "":
		// The key is for that gateway, which must not be sent the subscription's token unasked.
		return false
	}
	return stored || env.Get(planVariable) != "" || runtime.GOOS == "darwin" && f.account.Subscriber != nil
}

// SignIn follows the CLI's order of sign-ins.
func (Adapter) SignIn(_ string, env proc.Env, disk agents.Disk) agents.SignIn {
	files := readUserFiles(env, disk)
	for name, value := range files.settings.Env {
		env = env.With(name + "=" + string(value))
	}
	signIn := files.chosen(env)
	// The CLI may renew a stored subscription even while something else pays.
	signIn.Renewal = renewal.Signs{Lock: RenewalLock(env), Due: files.due}
	return signIn
}

func (f userFiles) chosen(env proc.Env) (signIn agents.SignIn) {
	if at := slices.IndexFunc(cloudSwitches, func(s cloudSwitch) bool { return isOn(env.Get(s.use)) }); at >= 0 {
		return f.byCloud(cloudSwitches[at], env)
	}
	withheld := ""
	if f.prefersSubscription(env) {
		withheld = keyVariable
	}
	_, stored := f.storedToken()
	switch {
	case env.Get(gatewayVariable) != "":
		signIn.Payer = task.Payer{Kind: task.PayerKey, Variable: gatewayVariable}
	case env.Get(keyVariable) != "" && withheld == "":
		signIn.Payer = task.Payer{Kind: task.PayerKey, Variable: keyVariable}
	case f.settings.APIKeyHelper != "":
		signIn.Payer.Kind = task.PayerKey
		signIn.OutOfReach = "comes from a program (apiKeyHelper), whose own files the sandbox keeps closed"
	case env.Get(planVariable) != "":
		signIn.Payer = task.Payer{Kind: task.PayerSubscription, Variable: planVariable}
	case stored:
		signIn.Payer.Kind = task.PayerSubscription
		// The CLI in the sandbox can take no lock, so it waits, and reads the new file. It cannot be made to renew early.
		signIn.Outside = &agents.OutsideRenewal{Due: func(time.Duration) bool { return f.due() }, Renew: renew}
	case runtime.GOOS == "darwin" && f.account.Subscriber != nil:
		signIn.OutOfReach = agents.InKeychain
	}
	signIn.Payer.Withheld = withheld
	return signIn
}

func renew(cli agents.CLI) error {
	_, err := Adapter{}.Models(cli)
	return err
}

func (f userFiles) byCloud(chosen cloudSwitch, env proc.Env) agents.SignIn {
	if isOn(env.Get(chosen.skipSignIn)) {
		return agents.ByCloud(cloud.Account{Service: chosen.service})
	}
	signIn := agents.ByCloud(cloud.Find(chosen.service, env, f.disk))
	switch {
	case chosen.service == cloud.Bedrock && f.settings.AWSCredentialExport != "":
		signIn.OutOfReach = "comes from a program (awsCredentialExport), whose own files the sandbox keeps closed"
	case chosen.service == cloud.Azure && env.Get("ANTHROPIC_FOUNDRY_API_KEY") == "":
		signIn.OutOfReach = "needs Azure's `az`, whose files the sandbox keeps closed"
	}
	return signIn
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

// reportKey takes the apiKeySource of the init event. That is "none" for a
// subscription, a gateway's token and a cloud alike.
func (d *decoder) reportKey(source string, out *agents.Output) {
	switch {
	case source == "" || source == "none" || d.turn.Payer.Kind == task.PayerCloud:
	case source == keyVariable:
		d.keyed = true
		out.PaidBy(task.Payer{Kind: task.PayerKey, Variable: keyVariable})
	default:
		d.keyed = true
		out.PaidBy(task.Payer{Kind: task.PayerKey})
	}
}

// reportPlan is called for each report of a plan's limits, which only a subscription has.
func (d *decoder) reportPlan(out *agents.Output) {
	if !d.keyed && !d.turn.Payer.Known() {
		out.PaidBy(task.Payer{Kind: task.PayerSubscription})
	}
}

var cloudProviders = map[string]string{"bedrock": cloud.Bedrock, "vertex": cloud.Vertex, "foundry": cloud.Azure}

// reportCloud takes the provider that a result gives for each model.
func reportCloud(event resultEvent, out *agents.Output) {
	for _, model := range event.Models {
		if service := cloudProviders[model.Provider]; service != "" {
			out.PaidBy(task.Payer{Kind: task.PayerCloud, Cloud: service})
			return
		}
	}
}

// SignInFiles implements [agents.SignInKeeper].
func (Adapter) SignInFiles(env proc.Env) []string {
	return agents.In(storeFolder(env), ".credentials.json")
}
