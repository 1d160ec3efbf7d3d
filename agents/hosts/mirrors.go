package hosts

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Each reader takes only the settings that name a source of packages. These files can
// also name a proxy, and listing that would open all that lies behind it.
func (u User) mirrors() []string {
	settings := slices.Concat(u.variableMirrors(), u.goMirrors(), u.nodeMirrors(), u.pythonMirrors(), u.condaMirrors(),
		u.cargoMirrors(), u.javaMirrors(), u.rubyMirrors(), u.nugetMirrors(), u.composerMirrors())
	var addresses []string
	for _, setting := range settings {
		addresses = append(addresses, address.FindAllString(u.Fill(setting), -1)...)
	}
	return Of(addresses...)
}

// address finds each address of a list, whatever stands between them.
var address = regexp.MustCompile(`(?i)https?://[^\s,;|"']+`)

var mirrorVariables = []string{
	`(p?npm|bun)_config_(.*registry|disturl|.*mirror|.*binary_host)`, `YARN_(NPM_)?REGISTRY(_SERVER)?`, `COREPACK_NPM_REGISTRY`, `JSR_URL`,
	`(NVM_)?NODEJS_ORG_MIRROR`, `FNM_NODE_DIST_MIRROR`, `ELECTRON_MIRROR`, `PRISMA_ENGINES_MIRROR`,
	`PLAYWRIGHT_(\w+_)?DOWNLOAD_HOST`, `PUPPETEER_(\w+_)?DOWNLOAD_BASE_URL`, `CYPRESS_DOWNLOAD_MIRROR`,
	`(PIP|UV)_((EXTRA_)?INDEX_URL|FIND_LINKS)`, `UV_(DEFAULT_)?INDEX`, `UV_PYTHON_INSTALL_MIRROR`, `PIPENV_PYPI_MIRROR`, `PDM_PYPI_URL`, `(CONDA|MAMBA)_CHANNEL(S|_ALIAS)`,
	`CARGO_REGISTRIES_\w+_INDEX`, `RUSTUP_(DIST_SERVER|UPDATE_ROOT)`, `MVNW_REPOURL`, `BUNDLE_MIRROR__.+`,
	`PUB_HOSTED_URL`, `FLUTTER_STORAGE_BASE_URL`, `HEX_MIRROR`,
}

// mirrorVariable is compiled on first use, so that it does not slow the start of every command.
var mirrorVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(` + strings.Join(mirrorVariables, "|") + `)$`)
})

func (u User) variableMirrors() (settings []string) {
	for _, pair := range u.Env {
		name, value, _ := strings.Cut(pair, "=")
		if mirrorVariable().MatchString(name) {
			settings = append(settings, value)
		}
	}
	return settings
}

// iniValues returns the values of the keys that match, in some files.
func (u User) iniValues(name *regexp.Regexp, delimiters string, paths ...string) (values []string) {
	for _, path := range paths {
		for _, key := range u.iniKeys(path, delimiters) {
			if name.MatchString(key.Name()) {
				values = append(values, key.Value())
			}
		}
	}
	return values
}

func (u User) goMirrors() (settings []string) {
	for _, path := range []string{"$GOENV", "$XDG_CONFIG_HOME/go/env", "~/Library/Application Support/go/env"} {
		u = u.WithDotenv(path)
	}
	// GOSUMDB may give an address after the database's name and key.
	settings = append(settings, u.Env.Get("GOSUMDB"))
	isSeparator := func(r rune) bool { return r == ',' || r == '|' || unicode.IsSpace(r) }
	database, _, _ := strings.Cut(u.Env.Get("GOSUMDB"), "+")
	for _, source := range strings.FieldsFunc(u.Env.Get("GOPROXY")+","+database, isSeparator) {
		// Go takes a bare name for HTTPS. The words "direct" and "off" have no dot.
		if strings.Contains(source, ".") && !strings.Contains(source, "://") {
			source = "https://" + source
		}
		settings = append(settings, source)
	}
	return settings
}

var npmKey = regexp.MustCompile(`(?i)^"?(.*registry|disturl|.*mirror|.*binary_host)"?$`)

func (u User) nodeMirrors() []string {
	settings := u.iniValues(npmKey, "=", "$NPM_CONFIG_USERCONFIG", "$npm_config_userconfig", "~/.npmrc", "$NPM_CONFIG_GLOBALCONFIG", "$npm_config_globalconfig",
		"/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc", "$XDG_CONFIG_HOME/pnpm/rc", "~/Library/Preferences/pnpm/rc")
	settings = append(settings, u.iniValues(npmKey, " ", "~/.yarnrc")...)

	type yarnRegistry struct {
		Server string `yaml:"npmRegistryServer"`
	}
	var yarn struct {
		Usual  yarnRegistry            `yaml:",inline"`
		Scopes map[string]yarnRegistry `yaml:"npmScopes"`
	}
	u.readYAML("~/.yarnrc.yml", &yarn)
	settings = append(settings, yarn.Usual.Server)
	for _, scope := range yarn.Scopes {
		settings = append(settings, scope.Server)
	}

	var bun struct {
		Install struct {
			Registry bunRegistry
			Scopes   map[string]bunRegistry
		}
	}
	u.ReadTOML("~/.bunfig.toml", &bun)
	u.ReadTOML("$XDG_CONFIG_HOME/.bunfig.toml", &bun)
	settings = append(settings, string(bun.Install.Registry))
	for _, scope := range bun.Install.Scopes {
		settings = append(settings, string(scope))
	}
	return settings
}

// bunRegistry is an address, which Bun takes by itself or in a table with its token.
type bunRegistry string

func (r *bunRegistry) UnmarshalTOML(value any) error {
	if table, ok := value.(map[string]any); ok {
		value = table["url"]
	}
	text, _ := value.(string)
	*r = bunRegistry(text)
	return nil
}

var pipKey = regexp.MustCompile(`(?i)^((extra[-_])?index[-_]url|find[-_]links)$`)

func (u User) pythonMirrors() []string {
	settings := u.iniValues(pipKey, "=:", "$PIP_CONFIG_FILE", "$XDG_CONFIG_HOME/pip/pip.conf", "~/.pip/pip.conf",
		"~/Library/Application Support/pip/pip.conf", "/etc/pip.conf", "/etc/xdg/pip/pip.conf")
	type indexes struct {
		First string   `toml:"index-url"`
		More  []string `toml:"extra-index-url"`
	}
	for _, path := range []string{"$UV_CONFIG_FILE", "$XDG_CONFIG_HOME/uv/uv.toml", "/etc/uv/uv.toml"} {
		var uv struct {
			indexes
			Pip     indexes
			Index   []struct{ URL string }
			Pythons string `toml:"python-install-mirror"`
		}
		u.ReadTOML(path, &uv)
		settings = slices.Concat(settings, []string{uv.First, uv.Pip.First, uv.Pythons}, uv.More, uv.Pip.More)
		for _, index := range uv.Index {
			settings = append(settings, index.URL)
		}
	}
	return settings
}

func (u User) condaMirrors() (settings []string) {
	for _, path := range []string{"$CONDARC", "~/.condarc", "~/.conda/.condarc", "$XDG_CONFIG_HOME/conda/.condarc", "/etc/conda/.condarc", "~/.mambarc"} {
		var conda struct {
			Channels []string
			Alias    string            `yaml:"channel_alias"`
			Defaults []string          `yaml:"default_channels"`
			Custom   map[string]string `yaml:"custom_channels"`
		}
		u.readYAML(path, &conda)
		settings = slices.Concat(settings, conda.Channels, conda.Defaults, []string{conda.Alias})
		for _, channel := range conda.Custom {
			settings = append(settings, channel)
		}
	}
	return settings
}

func (u User) cargoMirrors() (settings []string) {
	for _, path := range []string{"$CARGO_HOME/config.toml", "$CARGO_HOME/config", "~/.cargo/config.toml", "~/.cargo/config"} {
		var cargo struct {
			Source     map[string]struct{ Registry string }
			Registries map[string]struct{ Index string }
		}
		u.ReadTOML(path, &cargo)
		for _, source := range cargo.Source {
			settings = append(settings, source.Registry)
		}
		for _, registry := range cargo.Registries {
			settings = append(settings, registry.Index)
		}
	}
	return settings
}

// gradleRepository finds an address in the usual forms of a repository, on a line that is no comment.
var gradleRepository = regexp.MustCompile(`(?m)^[^/*\n]*\b(?:url|setUrl|maven)[ (=]+(?:uri\()?["']([^"']+)["']`)

func (u User) javaMirrors() []string {
	var maven struct {
		Mirrors      []string `xml:"mirrors>mirror>url"`
		Repositories []string `xml:"profiles>profile>repositories>repository>url"`
		Plugins      []string `xml:"profiles>profile>pluginRepositories>pluginRepository>url"`
	}
	u.readXML("~/.m2/settings.xml", &maven)
	settings := slices.Concat(maven.Mirrors, maven.Repositories, maven.Plugins)
	for _, home := range []string{"$GRADLE_USER_HOME", "~/.gradle"} {
		for _, script := range slices.Concat(u.Glob(home+"/init.gradle*"), u.Glob(home+"/init.d/*.gradle*")) {
			for _, found := range gradleRepository.FindAllStringSubmatch(u.Text(script), -1) {
				settings = append(settings, found[1])
			}
		}
	}
	return settings
}

func (u User) rubyMirrors() []string {
	var gem struct {
		Sources []string `yaml:":sources"`
	}
	u.readYAML("~/.gemrc", &gem)
	var bundler map[string]yaml.Node
	u.readYAML("~/.bundle/config", &bundler)
	settings := gem.Sources
	for name, node := range bundler {
		if mirrorVariable().MatchString(name) {
			settings = append(settings, node.Value)
		}
	}
	return settings
}

func (u User) nugetMirrors() (settings []string) {
	for _, path := range []string{"~/.nuget/NuGet/NuGet.Config", "$XDG_CONFIG_HOME/NuGet/NuGet.Config"} {
		var nuget struct {
			Sources []struct {
				Value string `xml:"value,attr"`
			} `xml:"packageSources>add"`
		}
		u.readXML(path, &nuget)
		for _, source := range nuget.Sources {
			settings = append(settings, source.Value)
		}
	}
	return settings
}

func (u User) composerMirrors() (settings []string) {
	for _, path := range []string{"$COMPOSER_HOME/config.json", "$XDG_CONFIG_HOME/composer/config.json", "~/.composer/config.json"} {
		// They are a list or a table, and no address in them is anything but a source.
		var composer struct{ Repositories json.RawMessage }
		u.ReadJSON(path, &composer)
		settings = append(settings, strings.ReplaceAll(string(composer.Repositories), `\/`, "/"))
	}
	return settings
}
