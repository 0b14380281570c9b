package move

import "slices"

// tournament removes and returns the item of least priority among the newest few of a list, and a few drawn at random.
func tournament[T any](r *Request, list *[]T, newest, drawn int, priority func(T) int) T {
	items, best, least := *list, 0, 0
	for n := range newest + drawn {
		i := len(items) - 1 - n
		if i < 0 || n >= newest {
			i = r.Random.IntN(len(items))
		}
		if own := priority(items[i]); n == 0 || own < least {
			best, least = i, own
		}
	}
	winner := items[best]
	*list = slices.Delete(items, best, best+1)
	return winner
}
