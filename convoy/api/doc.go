// Package api is Drover's public Go API: the engine's wire types and a client
// for them. The window and the command line use nothing else.
//
// A request that the engine turns down fails with a [*task.Refusal], whose
// message is written for the user.
package api

// Version is the version of Drover. A client and its engine must agree on it.
const Version = "0.5.0"
