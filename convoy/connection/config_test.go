package connection

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/agents/proc"
	"drover/convoy/task"
)

const secret = "s3cret-value"

func only(t require.TestingT, text, name string) Definition {
	config, err := Read(text, name)
	require.NoError(t, err, text)
	require.Len(t, config.Servers, 1, text)
	return config.Servers[0]
}

func TestEveryDialectGivesTheSameProgram(t *testing.T) {
	const entry = `{"command": "npx", "args": ["-y", "docs server"], "env": {"KEY": "s3cret-value", "PORT": "80"}}`
	const usual = `{"mcpServers": {"docs": ` + entry + "}\n}"
	want := Definition{
		Connection: task.Connection{Name: "docs", Server: task.Server{Command: "npx", Args: []string{"-y", "docs server"}, Env: []string{"KEY", "PORT"}}},
		Secrets:    map[task.SecretName]string{"env/KEY": secret, "env/PORT": "80"},
	}
	for _, text := range []string{
		usual,
		"\ufeff\r\n" + strings.ReplaceAll(usual, "\n", "\r\n"),
		"```json\n" + usual + "\n```",
		strings.ReplaceAll(usual, ": ", ":\u00a0"),
		`{“docs”: ` + entry + `}`,
		`"docs": ` + entry + `,`,
		`"mcpServers": {"docs": ` + entry + `}`,
		"// mine\n" + `{"theme": "dark", "statusLine": {"command": "date"}, "MCP_Servers": {"docs": ` + entry + `, /* more */ },}`,
		`{"inputs": [], "servers": {"docs": ` + entry + `}}`,
		`{"mcp": {"servers": {"docs": ` + entry + `}}}`,
		`{"mcp": {"allowed": ["docs"]}, "mcpServers": {"docs": ` + entry + `, "old": {"disabled": true, "args": 1}}}`,
		`{"mcp": {"docs": {"type": "local", "command": ["npx", "-y", "docs server"], "environment": {"PORT": 80, "KEY": "s3cret-value"}, "enabled": true}}}`,
		`{"context_servers": {"docs": {"command": {"path": "npx", "args": ["-y", "docs server"], "env": {"KEY": "s3cret-value", "PORT": "80"}}}}}`,
		`{"mcpServers": [{"name": "docs", "Command": "npx -y 'docs server'", "url": null, "ENV": [{"name": "KEY", "value": "s3cret-value"}, {"name": "PORT", "value": 80}]}]}`,
	} {
		assert.Equal(t, want, only(t, text, ""), text)
	}
	assert.Equal(t, want, only(t, entry, " docs "))
	assert.Equal(t, want, only(t, `KEY=s3cret-value PORT=80 npx -y "docs server"`, "docs"))
}

func TestAnAddressKeepsItsSecretsApart(t *testing.T) {
	for _, key := range []string{"url", "serverUrl", "httpUrl", "server_url"} {
		d := only(t, `{"`+key+`": "https://docs.example/mcp", "type": "http", "headers": {"Authorization": " Bearer s3cret-value "}, "timeout": 30000}`, "docs")
		assert.Equal(t, task.Server{URL: "https://docs.example/mcp", Headers: []string{"Authorization"}, TimeoutSeconds: 30}, d.Server)
		assert.Equal(t, map[task.SecretName]string{"header/authorization": "Bearer " + secret}, d.Secrets)
	}
	for _, whole := range []string{"https://me:s3cret-value@docs.example/mcp", "https://docs.example/mcp?token=s3cret-value", "https://docs.example/s3cret-value-and-more-of-it/mcp"} {
		d := only(t, whole, "docs")
		assert.NotContains(t, d.Config(nil)+maskOf(d).Replace("Post "+whole), secret)
		assert.Equal(t, whole, d.Secrets[task.SecretURL])
	}
}

func TestBadInputNamesItsCauseAndNoSecret(t *testing.T) {
	for text, says := range map[string]string{
		``: "No MCP server", `{"theme": "dark", "statusLine": {"command": "date"}}`: "No MCP server",
		`{"a": {"command": "x",` + "\n" + `"env": {"KEY": s3cret-value}}}`:              "line 2, column 16",
		`{"a": {"command": "x"}, "A": {"command": "y"}}`:                                "Two servers",
		`{"a": {"command": "x", "url": "https://s3cret-value"}}`:                        "both",
		`{"mcpServers": {"a": {"args": []}}}`:                                           "neither",
		`{"a": {"url": "ws://s3cret-value"}}`:                                           "https://",
		`{"a": {"command": "' '"}}`:                                                     "program's name",
		`{"a": {"command": ["two words"]}}`:                                             "program's name",
		`{"a": {"command": "./server"}}`:                                                "full path",
		`{"a": {"command": "x", "env": {"KEY=s3cret-value": ""}}}`:                      "no usable name",
		`{"a": {"command": "x", "env": {"KEY": "${input:key}"}}}`:                       "editor's prompt",
		`{"a": {"url": "https://x", "headers": {"Key": "s3cret-value\r\nOther: one"}}}`: "plain text",
		`{"a": {"command": "x", "args": ["--api-key", "s3cret-value"]}}`:                "argument 2 looks like a secret",
		`{"a": {"command": "x", "args": ["postgres://me:s3cret-value@db/x"]}}`:          "argument 1 looks like a secret",
		`{"a": {"command": "docker run -e GITHUB_TOKEN=s3cret-value"}}`:                 "argument 3 looks like a secret",
		`{"a": {"command": "x", "enabled": false}}`:                                     "switched off",
		`{"drover": {"command": "x"}}`:                                                  "Drover's own",
		"{\"a\": {\"command\": \"caf\xe9\"}}":                                           "UTF-8",
		`{"command": "x"}`:                                                              "no name",
		"[mcp_servers.a]\ncommand = 'x'":                                                "TOML",
		strings.Repeat("[", task.MaxConfig):                                             "too many parts",
		strings.Repeat(" ", task.MaxConfig+1):                                           "over 1 MiB",
	} {
		_, err := Read(text, "")
		require.ErrorContains(t, err, says, task.Clip(text, 100))
		assert.NotContains(t, err.Error(), secret)
	}
}

func TestAReferenceNeverPutsASecretInArguments(t *testing.T) {
	d := only(t, `{"command": "${userHome}/server", "args": ["${workspaceFolder}", "${LEVEL:-info}", "Authorization: Bearer ${AUTH}", "--token", "${MY_TOKEN}"],
		"env": {"AUTH": "${env:MY_TOKEN}"}}`, "docs")
	d, err := Place{Env: proc.Env{"HOME=/home/me", "MY_TOKEN=" + secret}, Workspace: "/tree"}.resolve(d)
	require.NoError(t, err)
	assert.Equal(t, `/home/me/server /tree info "Authorization: Bearer ${AUTH}" --token ${MY_TOKEN}`, d.Summary())
	assert.Equal(t, secret, d.Secrets["env/AUTH"])
}

func TestHomeAndVariablesAreReadAsAShellWould(t *testing.T) {
	place := Place{Env: proc.Env{"HOME=/home/me", "DATA=/data", "proxy=on", "MY_TOKEN=" + secret}, Workspace: "/tree"}
	for written, want := range map[string]string{
		"~": "/home/me", "~/notes": "/home/me/notes", "--in=~/notes": "--in=/home/me/notes", "$HOME/a:$DATA": "/home/me/a:/data",
		"%DATA%/a": "/data/a", "$PWD": "/tree", "$proxy": "on", "${NONE:-$DATA}": "$DATA",
		"pa$DATA": "", "$2b$10$ABC": "", "$unset": "", "pkg@~1.2": "", "host:~/a": "", "/%C3%A9%20": "",
	} {
		d, err := place.resolve(only(t, fmt.Sprintf(`{"command": "$HOME/server", "args": [%[1]q], "env": {"A1": %[1]q}}`, written), "docs"))
		require.NoError(t, err, written)
		assert.Equal(t, "/home/me/server", d.Command)
		assert.Equal(t, []string{cmp.Or(want, written)}, d.Args)
		assert.Equal(t, cmp.Or(want, written), d.Secrets["env/A1"])
	}
	d, err := place.resolve(only(t, `{"url": "https://$DATA/mcp", "headers": {"Authorization": "Bearer $MY_TOKEN"}}`, "docs"))
	require.NoError(t, err)
	assert.Equal(t, "Bearer "+secret, d.Secrets["header/authorization"])

	for _, line := range []string{`bash -lc 'X1=1; run $X1 $DATA'`, `ssh box ~/server $DATA`} {
		written := only(t, line, "docs")
		d, err := place.resolve(written)
		require.NoError(t, err)
		assert.Equal(t, written.Args, d.Args, "the shell that reads it fills it in")
	}
	for _, line := range []string{"server $NONE", "server ${NONE}", "A=$NONE server"} {
		_, err := place.resolve(only(t, line, "docs"))
		assert.ErrorContains(t, err, "variable NONE", line)
	}
}

func TestAReferenceThatIsNotFilledInIsNamed(t *testing.T) {
	config, err := Read(`{"command": "x", "args": ["--token", "$MY_TOKEN", "$(pwd)", "$HOME"], "env": {"KEY": "$(cat key)", "A": "${B}"}}`, "docs")
	require.NoError(t, err)
	assert.Regexp(t, `^docs: argument 2 refers to MY_TOKEN.*\ndocs: argument 3 needs a shell.*\ndocs: env/KEY needs a shell.*$`, strings.Join(config.Notes, "\n"))
}

func TestWhatIsShownToEditReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.SampledFrom([]rune(`ab 1"'\/é設<$`)))
		text, err := json.Marshal(map[string]any{
			"command": word.Draw(t, "command"), "args": rapid.SliceOfN(word, 0, 3).Draw(t, "args"),
			"env": rapid.MapOfN(rapid.StringMatching(`[A-C]{1,2}`), word, 0, 3).Draw(t, "env"),
		})
		require.NoError(t, err)
		if config, err := Read(string(text), "docs"); err == nil {
			assert.Equal(t, config.Servers[0].Server, only(t, config.Servers[0].Config(nil), "docs").Server)
		}
	})
}

func TestNoTextMakesTheReaderPanic(t *testing.T) {
	pieces := []string{"{", "}", "[", "]", ":", ",", `"mcpServers"`, `"command"`, `"args"`, `"url"`, `"env"`, `"path"`, `""`, `"''"`, "null", "1", "A=b", " ", "'", "://"}
	rapid.Check(t, func(t *rapid.T) {
		config, err := Read(strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""), "docs")
		assert.Equal(t, err == nil, len(config.Servers) == 1)
	})
}
