#pragma once

#include "model/pipeline.h"

namespace arcmix {

/// A Doc with all that it needs, for a model or only for some columns.
class OwnDoc {
 public:
  explicit OwnDoc(const Pipeline& model) : vocabulary_(model.make_vocabulary()) {}
  explicit OwnDoc(const TagSchema& schema = {})
      : inventory_(schema, {}, {}), vocabulary_(inventory_, as_typed_) {}

  std::span<Token> add(const std::vector<Row>& rows) { return doc_.add(rows); }
  Doc& doc() { return doc_; }

 private:
  Inventory inventory_{{}, {}, {}};
  Lexicographer as_typed_;
  Vocabulary vocabulary_;
  Arena arena_;
  Doc doc_{vocabulary_, arena_};
};

}  // namespace arcmix
