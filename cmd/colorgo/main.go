// Command colorgo finds an input that takes a C or C++ program to a chosen place.
package main

import "github.com/colorgo/colorgo/cmd"

func main() { cmd.Main() }
