package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/task"
)

// failure is the refusal of a tool that ran to its end.
type failure struct {
	*task.Refusal
	// status is that of the forge's reply, or 0 if there was none.
	status int
	// fields are those of the request that the forge found fault with.
	fields []string
}

func (f failure) Unwrap() error { return f.Refusal }

func failureOf(err error) failure {
	f, _ := errors.AsType[failure](err)
	return f
}

var httpStatus = regexp.MustCompile(`HTTP (\d{3})\b`)

// explain words a failed request. said is the tool's stderr, and reply the forge's answer, which may be a web page.
func (t tool) explain(said string, reply []byte) failure {
	var f failure
	if match := httpStatus.FindStringSubmatch(said); match != nil {
		f.status, _ = strconv.Atoi(match[1])
	}
	program := t.kind.Program()
	message := program + " failed: " + task.OneLine(said, 500)
	var reasons []string
	reasons, f.fields = reasonsIn(reply)
	if f.status != 0 {
		message = strings.TrimSpace(fmt.Sprintf("%s answered %d %s", t.host, f.status, http.StatusText(f.status)))
		if reasons != nil {
			message += " (" + task.OneLine(strings.Join(reasons, "; "), 500) + ")"
		}
		message += "."
	}
	switch {
	case f.status == http.StatusUnauthorized:
		message += fmt.Sprintf(" Sign in again with `%s auth login --hostname %s`.", program, t.host)
	case f.status == http.StatusForbidden, f.status == http.StatusNotFound:
		message += fmt.Sprintf(" Check that the account and the token of %s have access.", program)
	case f.status == http.StatusTooManyRequests, f.status >= http.StatusInternalServerError:
		message += " Try again later."
	}
	f.Refusal = &task.Refusal{Code: task.CodeRemote, Message: message}
	return f
}

// reasonsIn reads the errors of both forges. GitLab's message is a text, a list, or
// lists by field. GitHub's errors are texts or objects, whose message is optional.
func reasonsIn(reply []byte) (reasons, fields []string) {
	var body struct {
		Message, Error json.RawMessage
		Description    json.RawMessage `json:"error_description"`
		Errors         []json.RawMessage
	}
	// A part in another shape is left empty, and the rest is still read.
	_ = json.Unmarshal(reply, &body)
	for _, part := range append([]json.RawMessage{body.Message, body.Error, body.Description}, body.Errors...) {
		var (
			text    string
			list    []string
			byField map[string][]string
			fault   struct{ Field, Code, Message string }
		)
		switch {
		case json.Unmarshal(part, &text) == nil:
			reasons = append(reasons, text)
		case json.Unmarshal(part, &list) == nil:
			reasons = append(reasons, list...)
		case json.Unmarshal(part, &byField) == nil:
			for _, field := range slices.Sorted(maps.Keys(byField)) {
				fields = append(fields, field)
				reasons = append(reasons, field+": "+strings.Join(byField[field], ", "))
			}
		case json.Unmarshal(part, &fault) != nil:
		case fault.Message != "":
			reasons = append(reasons, fault.Message)
		default:
			fields = append(fields, fault.Field)
			reasons = append(reasons, strings.TrimPrefix(fault.Field+": "+fault.Code, ": "))
		}
	}
	return slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), fields
}
