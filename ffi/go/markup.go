package chunkfold

// #include "binding.h"
import "C"

// Markup is a set of the formats, joined with |, in which a server with no parser for its model
// leaves the model's reasoning and calls in the text.
type Markup uint32

const (
	MarkupThink     Markup = C.CHUNKFOLD_MARKUP_THINK      // <think>…</think> at the start
	MarkupThinkOpen Markup = C.CHUNKFOLD_MARKUP_THINK_OPEN // reasoning up to </think>
	MarkupHermes    Markup = C.CHUNKFOLD_MARKUP_HERMES     // also Qwen3
	MarkupQwenXML   Markup = C.CHUNKFOLD_MARKUP_QWEN_XML   // Qwen3-Coder
	MarkupDSML      Markup = C.CHUNKFOLD_MARKUP_DSML       // DeepSeek
	MarkupGLM       Markup = C.CHUNKFOLD_MARKUP_GLM
	MarkupKimi      Markup = C.CHUNKFOLD_MARKUP_KIMI
	MarkupMiniMax   Markup = C.CHUNKFOLD_MARKUP_MINIMAX
	MarkupHarmony   Markup = C.CHUNKFOLD_MARKUP_HARMONY // gpt-oss
)

// MarkupFromName gives the format that has this name on the command line, such as "qwen-xml".
func MarkupFromName(name string) (markup Markup, ok bool) {
	var found C.chunkfold_markup
	result := C.chunkfold_markup_from_name(argument(name), &found)
	return Markup(found), result == statusOK
}

func (m Markup) apply(set func(C.chunkfold_markup) status) error {
	return require(set(C.chunkfold_markup(m)) == statusOK, "Markup", "must join the Markup constants")
}

func (h *handle) applyMarkupTools(config Config, set func(*C.chunkfold_tools) status) error {
	if config.Markup == 0 || config.MarkupTools == nil {
		return nil
	}
	tools := config.MarkupTools.lock()
	defer tools.unlock()
	return errorOf(h.growing(func() status { return set(tools.tools()) }))
}
