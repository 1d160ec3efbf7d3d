//go:build !darwin

package main

// onDockClick does nothing: elsewhere a click starts a second program, which asks this one to come forward.
func onDockClick(func()) {}
