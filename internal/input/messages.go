package input

import (
	"bytes"
	"fmt"
	"slices"
)

// MessagesVariable tells a program that is replayed which folder holds its messages.
const MessagesVariable = "COLORGO_MESSAGES"

// SpareMessage is one for the search to make something of. It is a whole line, for the protocols that wait for one.
const SpareMessage = "AAAAAAAAAAAAAA\r\n"

// Messages returns the parts that --socket declares.
func Messages() Layout {
	l := make(Layout, MaxMessages)
	for i := range l {
		l[i] = Part{Kind: Message, Name: fmt.Sprintf("%02d", i+1)}
	}
	return l
}

// MessagesOf returns the messages that are present.
func (l Layout) MessagesOf(values []Value) (messages [][]byte) {
	for i, p := range l {
		if p.Kind == Message && !values[i].Absent {
			messages = append(messages, values[i].Content)
		}
	}
	return messages
}

// WithMessages returns a copy of values that has other messages, as many as fit.
func (l Layout) WithMessages(values []Value, messages [][]byte) []Value {
	values = slices.Clone(values)
	for i, p := range l {
		if p.Kind != Message {
			continue
		}
		if values[i] = (Value{Absent: len(messages) == 0}); len(messages) > 0 {
			values[i].Content, messages = messages[0], messages[1:]
		}
	}
	return values
}

// Continued returns the input with a spare message after its last, and before the empty ones that end it, or nil if it needs none.
// A run that has used its messages up shows nothing of what the program would do with another.
func (l Layout) Continued(flat []byte) []byte {
	if !l.Has(Message) {
		return nil
	}
	values := l.Split(flat)
	messages := l.MessagesOf(values)
	end := len(messages)
	for end > 0 && len(messages[end-1]) == 0 {
		end--
	}
	if len(messages) == MaxMessages || end > 0 && bytes.Equal(messages[end-1], []byte(SpareMessage)) {
		return nil
	}
	return l.Join(l.WithMessages(values, slices.Insert(messages, end, []byte(SpareMessage))))
}
