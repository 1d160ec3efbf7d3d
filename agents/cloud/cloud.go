// Package cloud knows where the clouds' libraries keep a sign-in, so that the
// sandbox can open that much, and no more, to a CLI that is set to use one.
package cloud

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
)

// The services, as the user is shown them.
const (
	Bedrock = "Amazon Bedrock"
	Vertex  = "Google Vertex AI"
	Azure   = "Microsoft Azure"
)

// Account is a sign-in to a cloud. Its paths may not exist.
type Account struct {
	Service string
	Read    []string
	// Caches are the folders in which the cloud's library saves the tokens that it renews.
	Caches []string
	// Session is set for a sign-in that Drover must renew.
	Session *Session
	// OutOfReach says why the sign-in cannot work in the sandbox. It completes "its sign-in".
	OutOfReach string
}

// disk opens a folder for reading.
type disk = func(folder string) fs.FS

// ServiceOf returns the service behind a provider's id, as Codex, OpenCode and Pi spell it, or "".
func ServiceOf(provider string) string {
	switch {
	case strings.HasPrefix(provider, "amazon-bedrock"):
		return Bedrock
	case strings.HasPrefix(provider, "google-vertex"):
		return Vertex
	case strings.HasPrefix(provider, "azure"):
		return Azure
	}
	return ""
}

// Find returns the user's sign-in to a service.
func Find(service string, env proc.Env, open disk) Account {
	switch service {
	case Bedrock:
		return amazon(env, open)
	case Vertex:
		return google(env, open)
	}
	// Azure's own sign-in runs `az`, which writes beside its extensions. Only a key works, and needs no file.
	return Account{Service: service}
}

func amazon(env proc.Env, open disk) Account {
	own := filepath.Join(env.Home(), ".aws")
	config := cmp.Or(env.Get("AWS_CONFIG_FILE"), filepath.Join(own, "config"))
	keys := cmp.Or(env.Get("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(own, "credentials"))
	account := Account{Service: Bedrock, Read: given(config, env.Get("AWS_CA_BUNDLE"))}
	if env.Get("AWS_BEARER_TOKEN_BEDROCK") != "" || env.Get("AWS_ACCESS_KEY_ID") != "" && env.Get("AWS_PROFILE") == "" {
		return account
	}
	identity := env.Get("AWS_WEB_IDENTITY_TOKEN_FILE")
	account.Read = append(account.Read, given(keys, identity)...)
	account.Caches = []string{filepath.Join(own, "sso", "cache"), filepath.Join(own, "login", "cache")}

	profile := cmp.Or(env.Get("AWS_PROFILE"), "default")
	configured := read(open, config)
	account.Session = sessionOf(configured, profile, account.Caches[0], env)
	settings := section(configured+"\n"+read(open, keys), profile)
	has := func(name string) bool { return settings[name] != "" }
	inFiles := []string{"aws_access_key_id", "sso_session", "sso_start_url", "login_session", "source_profile"}
	switch {
	case identity != "" || slices.ContainsFunc(inFiles, has):
	case has("credential_process"):
		account.OutOfReach = "comes from a program (credential_process), whose own files the sandbox keeps closed"
	default:
		account.OutOfReach = "is in no AWS file or variable, and the sandbox cannot reach this computer's role"
	}
	return account
}

// section returns the settings under one heading of a file of AWS's. A profile's heading may start with "profile".
func section(file, name string) map[string]string {
	settings := map[string]string{}
	inside := false
	for line := range strings.Lines(strings.ReplaceAll(file, "\ufeff", "")) {
		line = strings.TrimSpace(line)
		if heading, isHeading := strings.CutPrefix(line, "["); isHeading {
			heading, _, _ = strings.Cut(heading, "]")
			inside = strings.Trim(strings.TrimPrefix(heading, "profile "), ` "`) == name
		} else if key, value, isSetting := strings.Cut(line, "="); isSetting && inside {
			settings[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return settings
}

// google opens the application default credentials alone. The rest of gcloud's folder holds its other sign-ins.
func google(env proc.Env, open disk) Account {
	gcloud := cmp.Or(env.Get("CLOUDSDK_CONFIG"), filepath.Join(env.Home(), ".config", "gcloud"))
	credentials := cmp.Or(env.Get("GOOGLE_APPLICATION_CREDENTIALS"), filepath.Join(gcloud, "application_default_credentials.json"))
	account := Account{Service: Vertex, Read: []string{credentials}}
	if read(open, credentials) == "" && env.Get("GOOGLE_API_KEY") == "" {
		account.OutOfReach = "is in no Google Cloud file, and the sandbox cannot reach this computer's service account"
	}
	return account
}

// read returns "" for a file that cannot be read, as the clouds' libraries pass over one too.
func read(open disk, path string) string {
	folder := open(filepath.Dir(path))
	// Reading a pipe could block for ever.
	if info, err := fs.Stat(folder, filepath.Base(path)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := fs.ReadFile(folder, filepath.Base(path))
	return string(content)
}

func given(paths ...string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
