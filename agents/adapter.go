// Package agents holds what every coding CLI shares: the adapter contract, the
// one supervisor that runs a turn, and the one validator that judges it.
package agents

// Adapter is all that Drover knows of one CLI. It is pure: it starts no
// process, touches no file and decides no verdict.
type Adapter interface {
	Info() Info
	// Launch says how to start the CLI for a turn whose options have passed
	// [Info.Accepts]. The prompt never goes in it.
	Launch(turn Turn) Launch
	// NewDecoder returns a decoder for one turn. When a recording is judged,
	// the turn holds nothing but Resume.
	NewDecoder(turn Turn) Decoder
}
