package task

// EnvironmentID says which environment a task runs in: [ProjectEnvironment], or
// the id of a [SavedEnvironment]. It is empty in a task from before Drover 0.3.
type EnvironmentID string

// ProjectEnvironment is the environment of a task from the window or a schedule.
const ProjectEnvironment EnvironmentID = "project"

// FromShell reports whether the environment is that of a command line.
func (id EnvironmentID) FromShell() bool { return id != "" && id != ProjectEnvironment }

// CodeEnvironment is a task that lacks variables of the shell which started it. It can be given another environment.
const CodeEnvironment Code = "environment"

// HoldEnvironment is a turn of such a task.
const HoldEnvironment Hold = "environment"

// Variable is an environment variable that the user gave to Drover.
type Variable struct {
	Name string `json:"name"`
	// Value is empty in a stored or listed secret, whose value is in the keychain.
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}

// SavedEnvironment is the part of a shell's environment that may be written to a file.
type SavedEnvironment struct {
	// Plain holds the NAME=value pairs that cannot be secret.
	Plain []string `json:"plain"`
	// Withheld are the other variables.
	Withheld []WithheldVariable `json:"withheld,omitempty"`
	Salt     string             `json:"salt"`
}

// WithheldVariable is a variable whose value is not written down.
type WithheldVariable struct {
	Name string `json:"name"`
	// Checksum tells whether another shell has the same value. It is too short to give that value away.
	Checksum uint16 `json:"checksum"`
}
