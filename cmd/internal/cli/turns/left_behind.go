package turns

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// OfferAbsentFiles names the files of a prompt that the worktree would lack. On a terminal it
// offers to attach them, and returns those that were accepted. It also returns all that is left behind.
func OfferAbsentFiles(ctx context.Context, c *cli.Invocation, client *api.Client, request api.NewTask) (attach []string, left api.LeftBehind, err error) {
	// Whatever is wrong with the request is reported when it is sent.
	left, _ = client.LeftBehind(ctx, request)
	if len(left.Named) == 0 {
		return nil, left, nil
	}
	cli.Say(c.Stderr, "Note: %s", task.DescribeAbsent(left.Named))
	files := task.Attachable(left.Named)
	if !Attended(c) || len(files) == 0 {
		cli.Say(c.Stderr, "Commit that first, or give a file with --attach.")
		return nil, left, nil
	}
	_, _ = fmt.Fprintf(c.Stderr, "Attach %s? [y]es, [n]o and go on, or [q]uit: ", task.Count(len(files), "file"))
	answer, _ := bufio.NewReader(c.Stdin).ReadString('\n')
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		return files, left, nil
	case "q", "quit":
		return nil, left, task.Refuse(task.CodeCancelled, "Nothing was started.")
	}
	return nil, left, nil
}

// Attended reports whether a person is there to answer a question.
func Attended(c *cli.Invocation) bool {
	_, reads := cli.TerminalIn(c.Stdin)
	_, shows := cli.TerminalIn(c.Stderr)
	return reads && shows
}
