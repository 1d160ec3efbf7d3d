package gemini

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/agents/acp"
)

func TestACommandsFolderIsTakenOnlyWhereItIsCertain(t *testing.T) {
	for text, want := range map[string]acp.ShellCall{
		"[current working directory /w]":         {Command: "make"},
		"[current working directory /w] (Build)": {Command: "make", Reason: "Build"},
		"[in app/[id]]":                          {Command: "make", Folder: "app/[id]"},
		"[in sub] (Build (fast)) [background]":   {Command: "make", Folder: "sub", Reason: "Build (fast)"},
		"[in .] (/../..] (Build)":                {Folder: "[in .] (/../..] (Build)"},
		"[in .] (/../..]":                        {Folder: "[in .] (/../..]"},
	} {
		assert.Equal(t, want, shellCall("run_shell_command__1", "make", text), text)
	}
	assert.Zero(t, shellCall("other__1", "make", "[in sub]"))
}
