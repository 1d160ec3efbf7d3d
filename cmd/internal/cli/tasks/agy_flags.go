package tasks

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"drover/availability"
	"drover/cmd/internal/cli"
	"drover/convoy/task"
)

// agyFlags are the flags of run and continue that only Antigravity takes.
type agyFlags struct {
	live       bool
	schemaFile string
}

func (f *agyFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.live, "live", false, "keep agy's own screen open in tmux between turns (Alpha)")
	cmd.Flags().StringVar(&f.schemaFile, "schema", "", "a file with a JSON schema that agy's result must follow")
}

func readSchema(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(availability.ReadPath(path, os.Environ()))
	var text []byte
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(cli.DecodeText(file), task.MaxSchema+1))
	}
	if err != nil {
		return "", task.Refuse(task.CodeInvalid, "The schema cannot be read (%v); give a file that holds a JSON schema.", err)
	}
	schema, err := task.ReadSchema(string(text))
	if err == nil && schema == "" {
		err = task.Refuse(task.CodeInvalid, "%s is empty; give a file that holds a JSON schema.", path)
	}
	return schema, err
}
