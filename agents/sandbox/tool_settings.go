package sandbox

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/lazy"
)

// settingsFile is a tool's settings of the user's. It can name a registry or a mirror, and hold a token too.
type settingsFile struct {
	// places are where it may be. The first that exists counts.
	places []string
	// A copy without the tokens is named by variable, or put at inCache. With neither, a file that holds a token stays closed.
	variable, inCache string
}

var toolSettings = []settingsFile{
	{places: []string{"$NPM_CONFIG_USERCONFIG", "$npm_config_userconfig", "~/.npmrc"}, variable: "npm_config_userconfig"},
	{places: []string{"$XDG_CONFIG_HOME/pnpm/rc", "~/Library/Preferences/pnpm/rc"}},
	{places: []string{"$XDG_CONFIG_HOME/pnpm/config.yaml", "~/Library/Preferences/pnpm/config.yaml"}},
	{places: []string{"~/.yarnrc"}},
	{places: []string{"~/.yarnrc.yml"}},
	{places: []string{"$XDG_CONFIG_HOME/.bunfig.toml", "~/.bunfig.toml"}},
	{places: []string{"$PIP_CONFIG_FILE", "~/Library/Application Support/pip/pip.conf", "$XDG_CONFIG_HOME/pip/pip.conf", "~/.pip/pip.conf"}, variable: "PIP_CONFIG_FILE"},
	{places: []string{"$UV_CONFIG_FILE", "$XDG_CONFIG_HOME/uv/uv.toml"}},
	{places: []string{"$CARGO_HOME/config.toml", "$CARGO_HOME/config", "~/.cargo/config.toml", "~/.cargo/config"}, inCache: cargoFolder + "/config.toml"},
	{places: []string{"$GRADLE_USER_HOME/gradle.properties", "~/.gradle/gradle.properties"}, inCache: gradleFolder + "/gradle.properties"},
	{places: []string{"~/.m2/settings.xml"}, inCache: mavenFolder + "/.m2/settings.xml"},
	{places: []string{"$CCACHE_CONFIGPATH", "$XDG_CONFIG_HOME/ccache/ccache.conf"}},
}

const largestSettings = 1 << 20

// copySettings gives the tools the user's settings. It returns the files to open, and the variables to set.
func (p Policy) copySettings(root *os.Root, env proc.Env, temp string) (readable, variables []string) {
	for _, tool := range toolSettings {
		places := Expand(env, tool.places...)
		at := slices.IndexFunc(places, exists)
		if at < 0 {
			_ = root.Remove(tool.inCache)
			continue
		}
		file := places[at]
		content := readPlainFile(file, largestSettings)
		readable = append(readable, certificatesIn(content)...)
		// The sandbox's proxy takes the place of the user's, whatever else the project allows.
		shown := withoutProxies(content)
		listed := p.writes(file) || slices.ContainsFunc(p.Read, func(path string) bool { return Holds(path, file) })
		if !listed {
			shown = withoutTokens(shown)
		}
		// A copy that cannot be written leaves the tool with its own defaults.
		switch copied := filepath.Join(temp, filepath.Base(file)); {
		case tool.inCache != "":
			replaceIn(root, tool.inCache, shown)
		case shown == content:
			readable = append(readable, file)
		case tool.variable != "" && os.WriteFile(copied, []byte(shown), 0o600) == nil:
			variables = append(variables, tool.variable+"="+copied)
			if upper := strings.ToUpper(tool.variable); env.Get(upper) != "" {
				variables = append(variables, upper+"="+copied)
			}
		}
	}
	return readable, variables
}

// replaceIn never shows half a file to a tool that is running.
func replaceIn(root *os.Root, name, content string) {
	if readPlainFile(filepath.Join(root.Name(), name), largestSettings) == content {
		return
	}
	draft := name + "." + proc.NewMarker()
	_ = root.MkdirAll(filepath.Dir(name), 0o700)
	if root.WriteFile(draft, []byte(content), 0o600) == nil {
		_ = root.Rename(draft, name)
	}
}

const secretName = `(?:token|passw(?:or)?d|passphrase|secret|credentials?|api[_.-]?key|access[_.-]?key|_auth|authident|\bkey|signingkey)`

var (
	// secretSetting matches a line of INI, TOML, YAML or properties that sets a secret, and the rest of a string of several lines.
	secretSetting = lazy.Regexp(`(?im)^.*` + secretName + `[\w.-]*["']?(?:[ \t]*[=:][ \t]*|"[ \t]+)("""[\s\S]*?"""|'''[\s\S]*?'''|(?:.*\\\r?\n)*.*)\n?`)
	secretElement = lazy.Regexp(`(?is)<servers>.*?</servers>|<[\w.-]*` + secretName + `[\w.-]*>[^<]*</[^>]*>`)
	// onlyVariable matches a value that has no secret of its own.
	onlyVariable = lazy.Regexp(`^["']?\$\{[\w.]+\??\}["']?\s*$`)
	// comment matches a whole line, where people leave an old token.
	comment        = lazy.Regexp(`(?m)^[ \t]*[#;].*\n?|<!--[\s\S]*?-->`)
	addressSignIn  = lazy.Regexp(`(://)[^/\s"']+@`)
	proxySetting   = lazy.Regexp(`(?im)^[ \t]*(?:(?:https?[._-]?|no-?)?proxy|systemProp\.https?\.(?:proxy|nonProxy)\w+)[ \t]*[=: ].*\n?|<proxies>[\s\S]*?</proxies>`)
	certificateKey = lazy.Regexp(`(?im)^[ \t]*(?:cafile|cert|cainfo|httpsCaFilePath)[ \t]*[=:][ \t]*["']?(/[^"'\r\n]*)`)
)

// withoutTokens returns settings with no sign-in left in them. Those that have none are returned as they are.
func withoutTokens(settings string) string {
	cleaned := secretElement().ReplaceAllString(settings, "")
	cleaned = addressSignIn().ReplaceAllString(cleaned, "$1")
	cleaned = secretSetting().ReplaceAllStringFunc(cleaned, func(setting string) string {
		if onlyVariable().MatchString(secretSetting().FindStringSubmatch(setting)[1]) {
			return setting
		}
		return ""
	})
	if cleaned == settings {
		return settings
	}
	return comment().ReplaceAllString(cleaned, "")
}

func withoutProxies(settings string) string { return proxySetting().ReplaceAllString(settings, "") }

// certificatesIn returns the files of trusted authorities that settings name.
func certificatesIn(settings string) (files []string) {
	for _, match := range certificateKey().FindAllStringSubmatch(settings, -1) {
		files = append(files, strings.TrimSpace(match[1]))
	}
	return files
}

// withJavaOptions adds what Maven and Gradle take only as options, and tells them and Yarn of the proxy, since they do not read HTTPS_PROXY.
func withJavaOptions(env proc.Env) proc.Env {
	maven := []string{env.Get("MAVEN_OPTS")}
	gradle := []string{env.Get("GRADLE_OPTS")}
	// Maven's script splits its options at spaces.
	if home := filepath.Dir(env.Get("MAVEN_USER_HOME")); !strings.Contains(home, " ") {
		maven = append(maven, "-Duser.home="+home)
	}
	if proxy, err := url.Parse(env.Get("HTTPS_PROXY")); err == nil && proxy.Port() != "" {
		var options []string
		for _, scheme := range []string{"http", "https"} {
			options = append(options, "-D"+scheme+".proxyHost="+proxy.Hostname(), "-D"+scheme+".proxyPort="+proxy.Port())
		}
		maven = append(append(maven, options...), "-Daether.connector.http.useSystemProperties=true")
		gradle = append(gradle, options...)
		env = env.With("YARN_HTTP_PROXY="+proxy.String(), "YARN_HTTPS_PROXY="+proxy.String())
	}
	return env.With("MAVEN_OPTS="+strings.TrimSpace(strings.Join(maven, " ")), "GRADLE_OPTS="+strings.TrimSpace(strings.Join(gradle, " ")))
}
