package server

import (
	"net/http"
	"strconv"

	"drover/convoy/api"
	"drover/convoy/task"
)

// request adds the API's ways of reading a request.
type request struct{ *http.Request }

// task parses the name of a task once, so that nothing behind the routes reads "ID@NAME".
func (r request) task() task.Ref { return task.ParseRef(task.ID(r.PathValue("id"))) }

func (r request) agent() task.AgentID { return task.AgentID(r.PathValue("id")) }

func (r request) project() task.ProjectID { return task.ProjectID(r.PathValue("id")) }

func (r request) convoy() task.ConvoyID { return task.ConvoyID(r.PathValue("id")) }

func (r request) text(name string) string { return r.URL.Query().Get(name) }

func (r request) flag(name string) bool { return r.text(name) == "true" }

func (r request) number(name string) int {
	n, _ := strconv.Atoi(r.text(name))
	return n
}

func (r request) numberInPath(name string) int {
	n, _ := strconv.Atoi(r.PathValue(name))
	return n
}

func (r request) page() api.Range {
	at, _ := strconv.ParseInt(r.text("at"), 10, 64)
	return api.Range{At: api.Cursor(at), Backward: r.flag("backward"), Limit: r.number("limit")}
}
