#include "arcmix/treebank.h"

#include "api/tokens.h"
#include "api/tools.h"
#include "api/treebank_text.h"
#include "base/error.h"
#include "io/files/output.h"
#include "io/tables/converter.h"
#include "io/tables/reader.h"

namespace arcmix {
namespace {

Warn warner(const OnWarning& on_warning) {
  return on_warning ? in_plain_terms(on_warning) : print_warning;
}

std::vector<Sentence> read_sentences(TextReader reader) {
  std::vector<Sentence> sentences;
  for (TextSentence text; reader.next_with_words(text);) sentences.push_back(to_sentence(text));
  return sentences;
}

std::vector<Sentence> read_sentences(const std::string& path, const GivenFormat& given,
                                     const OnWarning& on_warning) {
  const Warn warn = warner(on_warning);
  return read_sentences(TextReader(list_files({path}, warn),
                                   {.given = given, .heads = Heads::kPartial, .warn = warn}));
}

Layout source_layout(const Sentence& sentence) {
  if (sentence.source_columns.empty()) return {sentence.source_format};
  const ColumnPlan plan(sentence.source_columns, sentence.source_columns);
  plan.require_sound("source_columns");
  return {sentence.source_format, plan};
}

/// Writes sentences so that together they make a file that can be read again.
class TreebankWriter {
 public:
  TreebankWriter(const std::vector<Sentence>& sentences, std::optional<Format> format,
                 const Pulse& pulse = {})
      : format_(format) {
    for (const Sentence& sentence : sentences) {
      if (pulse) pulse();
      if (!sentence.words.empty()) make_room_for(sentence);
    }
    if (!layout_ || layout_->has_usual_columns()) return;
    // A table that lacks a column gets it in every sentence.
    const ColumnPlan& plan = layout_->plan;
    added_.tags = has_tags_ && plan.upos == ColumnPlan::kNone && plan.xpos == ColumnPlan::kNone;
    added_.tree = has_trees_ && std::max(plan.head, plan.label) == ColumnPlan::kNone;
    written_plan_ = extend_plan(plan, added_).value_or(plan);
    if (!plan.is_open_ended()) width_ = written_plan_->names.size();
  }

  /// For a user's file. `flush` may take the text so far from `out`.
  void write_all(const std::vector<Sentence>& sentences, const Warn& warn, std::string& out,
                 const std::function<void()>& flush) {
    if (!layout_) return;
    const bool joins = layout_->format == Format::kConllU && layout_->has_usual_columns();
    losses_.emplace(layout_->format);
    Joiner joiner;
    for (const Sentence& sentence : sentences) {
      std::string lines;
      write(sentence, joins ? lines : out);
      if (!lines.empty()) joiner.add(std::move(lines), false, out);
      flush();
    }
    joiner.finish(out);
    losses_->report_losses(warn);
  }

  void write(const Sentence& sentence, std::string& out) {
    const std::vector<Row> tokens = to_tokens(sentence);
    if (tokens.empty()) return;
    const size_t start = out.size();
    const bool is_over_source = keeps_source(sentence) && write_over_source(sentence, tokens, out);
    if (losses_) count_losses(sentence, tokens, is_over_source);
    if (!is_over_source) {
      if (written_plan_) {
        write_tokens(tokens, *written_plan_, written_plan_->names.size(), out);
      } else {
        write_tokens(tokens, layout_->format, width_, out);
      }
    }
    write_probabilities(
        sentence, written_plan_ ? Layout{layout_->format, *written_plan_} : *layout_, start, out);
    if (!std::exchange(started_, true)) declare_columns(start, out);
  }

 private:
  bool keeps_source(const Sentence& sentence) const {
    return !format_ || (format_ == sentence.source_format && sentence.source_columns.empty());
  }

  void count_losses(const Sentence& sentence, std::span<const Row> tokens, bool is_over_source) {
    for (const Row& token : tokens) {
      if (!written_plan_) losses_->count_lost_fields(token);
    }
    if (is_over_source || sentence.source.empty()) return;
    TextSentence source =
        to_lines(sentence.source, std::make_shared<Layout>(source_layout(sentence)));
    std::vector<std::string> faults;
    split_words(source, Heads::kIgnored, faults);
    losses_->count_all_but_tokens(source);
  }

  void make_room_for(const Sentence& sentence) {
    if (!layout_)
      layout_ = std::make_shared<Layout>(format_ ? Layout{*format_} : source_layout(sentence));
    if (!format_ && !have_same_columns(*layout_, source_layout(sentence))) {
      fail("the sentences were read as {} and as {}, which cannot share a file; give a format",
           layout_->plan.title, source_layout(sentence).plan.title);
    }
    const std::vector<Row> tokens = to_tokens(sentence);
    const size_t filled = malt_columns(tokens);
    const bool has_tree = filled > column_plan(Format::kMalt).head;
    has_trees_ = has_trees_ || has_tree;
    has_tags_ = has_tags_ || !tokens[0].upos.empty() || !tokens[0].xpos.empty();
    if (!layout_->has_usual_columns() || layout_->plan.is_open_ended()) return;
    const std::optional<TextSentence> source =
        keeps_source(sentence) ? split_source(sentence, tokens) : std::nullopt;
    if (source) {
      const WordFields cells(source->line(source->tokens[0].line), *layout_);
      width_ = std::max(width_, cells.width().columns);
    }
    const ColumnPlan& plan = layout_->plan;
    width_ = std::max(width_, layout_->format == Format::kMalt ? filled
                              : !source                        ? plan.most_columns
                              : has_tree                       ? plan.label + 1
                                                               : plan.fewest_columns);
  }

  /// Nothing if the words are no longer those that the source had.
  std::optional<TextSentence> split_source(const Sentence& sentence, std::span<const Row> tokens) {
    TextSentence text = to_lines(sentence.source, layout_);
    std::vector<std::string> faults;
    split_words(text, Heads::kIgnored, faults);
    if (!faults.empty() || !std::ranges::equal(text.tokens, tokens, {}, &Row::form, &Row::form)) {
      return std::nullopt;
    }
    return text;
  }

  bool write_over_source(const Sentence& sentence, std::vector<Row> tokens, std::string& out) {
    std::optional<TextSentence> text = split_source(sentence, tokens);
    if (!text) return false;
    Rewrite rewrite = added_;
    rewrite.keeps_enhanced = true;  // Parsing has dropped it already, and an edit loses nothing.
    for (size_t i = 0; i < tokens.size(); ++i) {
      const Row& was = text->tokens[i];
      Row& now = tokens[i];
      now.line = was.line;
      rewrite.lemmas |= now.lemma != was.lemma;
      rewrite.tags |= now.upos != was.upos || now.xpos != was.xpos || now.feats != was.feats;
      rewrite.tree |= now.head != was.head || now.label != was.label;
    }
    text->tokens = std::move(tokens);
    write_back(*text, rewrite, out, width_);
    return true;
  }

  /// CoNLL-U Plus must start with its list, even if the sentence that had it is left out.
  void declare_columns(size_t start, std::string& out) const {
    if (!written_plan_ || layout_->format != Format::kConllU || layout_->is_wide()) return;
    if (out.find("global.columns", start) != std::string::npos) return;
    out.insert(start, fmt::format("# global.columns = {}\n", written_plan_->list()));
  }

  std::optional<Format> format_;
  std::shared_ptr<const Layout> layout_;
  std::optional<ColumnPlan> written_plan_;  // Where it is not a format's usual one.
  std::optional<Converter> losses_;         // Only counts.
  Rewrite added_;
  size_t width_ = 0;
  bool has_tags_ = false;
  bool has_trees_ = false;
  bool started_ = false;
};

}  // namespace

std::vector<Sentence> read_treebank(const std::string& path, std::optional<Format> format,
                                    const OnWarning& on_warning) {
  return read_sentences(path, format, on_warning);
}

std::vector<Sentence> read_table(const std::string& path, const std::string& columns,
                                 const OnWarning& on_warning) {
  check_column_list(columns);
  return read_sentences(path, {std::nullopt, columns}, on_warning);
}

void write_treebank(const std::string& path, const std::vector<Sentence>& sentences,
                    std::optional<Format> format, const WriteOptions& options) {
  const std::string asked(format ? kFormatNames[index_of(*format)] : "");
  const auto named = find_name<Format>(kFormatNames, format_of_output(path, asked, kFormatNames));
  // Sentences that are in the format of the file's name already keep any columns of their own.
  if (!sentences.empty() && named != sentences[0].source_format) format = named;
  Output output(path, OutputKind::kText, {}, options.force);
  TreebankWriter writer(sentences, format);
  std::string text;
  writer.write_all(sentences, warner(options.on_warning), text,
                   [&] { output.write_if_large(text); });
  output.write(text);
  output.commit();
}

std::vector<Sentence> treebank_from_string(std::string_view text, std::optional<Format> format,
                                           const OnWarning& on_warning) {
  return read_sentences({LineReader(TextInMemory{"<text>", text}),
                         {.given = format, .heads = Heads::kPartial, .warn = warner(on_warning)}});
}

std::string treebank_to_string(const std::vector<Sentence>& sentences, std::optional<Format> format,
                               const OnWarning& on_warning) {
  std::string text;
  TreebankWriter(sentences, format).write_all(sentences, warner(on_warning), text, [] {});
  return text;
}

Warn in_plain_terms(const std::function<void(const std::string&)>& listener) {
  return [listener](const std::string& marked) {
    if (listener) listener(without_marks(marked));
  };
}

Format common_format(const std::vector<Sentence>& sentences) {
  const auto is_like_first = [&](const Sentence& sentence) {
    return sentence.source_format == sentences[0].source_format && sentence.source_columns.empty();
  };
  return !sentences.empty() && std::ranges::all_of(sentences, is_like_first)
             ? sentences[0].source_format
             : Format::kConllU;
}

std::shared_ptr<const TableSource::Text> as_table(const std::vector<Sentence>& sentences,
                                                  std::optional<Format> format,
                                                  const Pulse& pulse) {
  const auto table = std::make_shared<TableSource::Text>();
  table->format = format.value_or(common_format(sentences));
  TreebankWriter writer(sentences, table->format, pulse);
  for (const Sentence& sentence : sentences) {
    if (pulse) pulse();
    writer.write(sentence, table->lines);
  }
  return table;
}

}  // namespace arcmix
