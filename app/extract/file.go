package extract

// fileReader does the tasks of one child process.
type fileReader struct{}

func (*fileReader) do(job task, started func()) response {
	started()
	if formats[job.Extension] != formatText {
		return responseFor(errUnsupported)
	}
	return response{Document: Document{Pages: []Page{{Number: 1, Text: string(job.content)}}}}
}
