package chat

// Source is something that a reply drew on. In the reply's text, [1] is its first.
type Source struct {
	Title string `json:"title"`
	Text  string `json:"text,omitempty"`
	URL   string `json:"url,omitempty"`
	// Document is the id of a library's document.
	Document string `json:"document,omitempty"`
	// Message and File name an attached file.
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Page    int    `json:"page,omitzero"`
}
