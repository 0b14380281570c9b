package regression

import (
	"encoding/xml"
	"strconv"
)

// JUnit gives results in the form that CI services show.
func JUnit(name string, results []Result) ([]byte, error) {
	type failure struct {
		Message string `xml:"message,attr"`
	}
	type testCase struct {
		Class   string   `xml:"classname,attr"`
		Name    string   `xml:"name,attr"`
		Time    string   `xml:"time,attr"`
		Failure *failure `xml:"failure"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Cases    []testCase `xml:"testcase"`
	}{Name: name, Tests: len(results)}
	for _, r := range results {
		c := testCase{Class: name, Name: r.Input, Time: strconv.FormatFloat(r.Seconds, 'f', 3, 64)}
		if r.Failure != "" {
			c.Failure = &failure{r.Failure}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}
