package bridge

import (
	"errors"
	"net/http"

	"drover/convoy/task"
)

// The codes that the bridge itself refuses with.
const (
	CodeUnauthorized task.Code = "unauthorized"
	CodeForeign      task.Code = "foreign_origin"
	CodeTooLarge     task.Code = "too_large"
	CodeUnknownTool  task.Code = "unknown_tool"
	CodeInternal     task.Code = "internal"
	// CodePending is a call that awaits the user's leave or the next engine, and should be made again.
	CodePending task.Code = "pending"
)

// CodeUnknownCheck is a request to run what is not one of the project's checks.
const CodeUnknownCheck task.Code = "unknown_check"

// The codes of a [Client] that got no answer.
const (
	CodeNoBridge    task.Code = "no_bridge"
	CodeUnreachable task.Code = "unreachable"
)

var (
	errExpired  = task.Refuse(CodeUnauthorized, "The bridge token is missing or has expired; it lasts only as long as its attempt.")
	errTooLarge = task.Refuse(CodeTooLarge, "A request to the bridge may hold at most %d MiB; send less.", MaxRequest>>20)
)

// refusalOf gives every error a code.
func refusalOf(err error) *task.Refusal {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		return refusal
	}
	return &task.Refusal{Code: CodeInternal, Message: err.Error()}
}

func statusOf(code task.Code) int {
	switch code {
	case task.CodeInvalid:
		return http.StatusBadRequest
	case CodeUnauthorized:
		return http.StatusUnauthorized
	case CodeForeign:
		return http.StatusForbidden
	case task.CodeNotFound, CodeUnknownTool:
		return http.StatusNotFound
	case CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case CodeInternal:
		return http.StatusInternalServerError
	}
	return http.StatusConflict
}
