"""English text, without torch: words, sentences, grammar and rewriting."""
