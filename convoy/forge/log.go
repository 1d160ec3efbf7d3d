package forge

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"strings"

	"drover/convoy/task"
)

// Log returns the end of a check's log as plain text, or "" if there is none to be had.
func (t Tools) Log(ctx context.Context, pull task.PullRequest, check task.RemoteCheck) string {
	tool, err := t.tool(ctx, Kind(pull.Forge), pull.Host)
	if err != nil || check.Log == "" {
		return ""
	}
	log := ending{limit: 1 << 20}
	err = tool.request(ctx, nil, &log, check.Log)
	// A newer gh wants to be told that colours are expected; an older one lacks the flag.
	if flag := "--allow-escape-sequences"; err != nil && strings.Contains(err.Error(), flag) {
		log.kept = nil
		err = tool.request(ctx, nil, &log, check.Log, flag)
	}
	if err != nil {
		return ""
	}
	return gist(log.String())
}

var (
	timestamp = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z `)
	lastError = regexp.MustCompile(`(?s)^.*##\[error\][^\n]*`)
)

// gist returns the end of a log, short of the clean-up that follows an error in GitHub Actions.
func gist(log string) string {
	short := ending{limit: 8 << 10}
	_, _ = io.WriteString(&short, timestamp.ReplaceAllString(cmp.Or(lastError.FindString(log), log), ""))
	return short.String()
}
