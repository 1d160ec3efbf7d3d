package agents

import "drover/convoy/task"

// The ways in which a model's last reply can fall short, whichever CLI relays it.
var (
	CutOff   = task.Failure{Reason: task.AgentError, Message: "the answer was cut off at the model's token limit"}
	Filtered = task.Failure{Reason: task.AgentError, Message: "the answer was stopped by the provider's content filter"}
	BrokeOff = task.Failure{Reason: task.AgentError, Message: "the model's reply broke off before its end"}
)

// StoppedEarly is the failure of a last reply that gives any other reason than success.
func StoppedEarly(reason string) task.Failure {
	return task.Failure{Reason: task.AgentError, Message: "the model stopped early (" + reason + ")"}
}

// The caveats of a ready verdict whose evidence could not have shown a bad ending.
const (
	CustomAgentCaveat = "This agent may report success after a token limit, a content filter or a withheld tool, and Drover cannot tell. Read its answer before you merge."
	RecordingCaveat   = "This recording cannot show every token limit, content filter or withheld tool. The journal of a Drover task can."
)
