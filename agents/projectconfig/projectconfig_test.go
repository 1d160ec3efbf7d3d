package projectconfig_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/projectconfig"
)

var rules = []projectconfig.Rule{
	{Pattern: ".cli/settings.json", Active: projectconfig.JSON(projectconfig.AllBut("model"))},
	{Pattern: ".cli/config.toml", Active: projectconfig.TOML(projectconfig.AllBut("model"))},
	{Pattern: ".cli/agents", Active: projectconfig.FrontMatter("hooks")},
	{Pattern: ".cli/plugins"},
	{Pattern: ".env", FileOnly: true},
}

func project(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func find(t *testing.T, pairs ...string) []projectconfig.Finding {
	findings, err := projectconfig.Find(project(pairs...), rules)
	require.NoError(t, err)
	return findings
}

func TestWhatCouldRunIsShown(t *testing.T) {
	for _, c := range []struct{ file, content, shown string }{
		{".cli/settings.json", `{"model":"m","hooks":{}}`, ""},
		{".cli/settings.json", "\ufeff{\r\n/* Ours. */ \"\\u0068ooks\": \"a && b\",}", `hooks: "a && b"`},
		{".cli/settings.json", `{"env":{"API_KEY":"sk-1","NODE_OPTIONS":"-r x"}}`, `env: {"API_KEY":"[hidden]","NODE_OPTIONS":"-r x"}`},
		{".cli/settings.json", `{"hooks"`, `{"hooks"`},
		{".cli/config.toml", "\ufeffmodel = 'm'\r\n[servers.a]\r\ncommand = 'run'\r\n", `servers: {"a":{"command":"run"}}`},
		{".cli/agents/a.md", "---\nname: a\n---\nAbout hooks: none.", ""},
		{".cli/agents/a.md", "---\r\n'hooks' : run\r\n---", ".cli/agents/a.md:\n---\n'hooks' : run\n---"},
		{".cli/plugins/deep/a.js", "run()", ".cli/plugins/deep/a.js:\nrun()"},
		{".env/bin/python", "A virtual environment.", ""},
	} {
		shown := ""
		for _, finding := range find(t, c.file, c.content) {
			shown += finding.Shown
		}
		assert.Equal(t, c.shown, shown, c.content)
	}
	assert.NotContains(t, find(t, ".cli/plugins/a.js", "run()\x1b[2K\u202e")[0].Shown, "\x1b")
}

func TestTheDigestCoversTheScriptsThatAHookNames(t *testing.T) {
	for _, command := range []string{"sh tools/hook.sh", `\"$PROJECT_DIR\"/tools/hook.sh`, "${PROJECT_DIR}/tools/hook.sh", "$PROJECT_DIR/tools/hook.sh -v", "../tools/hook.sh"} {
		digest := func(script, other string) string {
			return find(t, ".cli/settings.json", `{"hooks":"`+command+`"}`, "tools/hook.sh", script, "other.txt", other)[0].Digest
		}
		assert.Equal(t, digest("true", "one"), digest("true", "two"), command)
		assert.NotEqual(t, digest("true", "one"), digest("false", "one"), command)
	}
}

func TestTooManyProgramsAreRefused(t *testing.T) {
	var pairs []string
	for i := range 2001 {
		pairs = append(pairs, fmt.Sprintf(".cli/plugins/%d.js", i), "run()")
	}
	_, err := projectconfig.Find(project(pairs...), rules)
	assert.ErrorContains(t, err, "too much to approve")
}
