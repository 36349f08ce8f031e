"""`export`: the stored documents as JSON Lines, or as a stock Whoosh index that needs no tcfs."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from tcfs.api.scope import scoped
from tcfs.api.searching import Searching
from tcfs.api.table import Row, StrPath, Summary, plural
from tcfs.arrays.files import replacing
from tcfs.errors import TcfsError, UsageError


class Exporting(Searching):
    @scoped
    def documents(self) -> Iterator[Row]:
        """Each document's file name, class, text and metadata. Several values make a list."""
        numbers = self._view.documents
        return map(self._stored, numbers.tolist(), self._view.collection.texts(numbers))

    @scoped
    def export(self, output: StrPath | None = None, *, whoosh: StrPath | None = None) -> Summary:
        """Write the documents to a .jsonl file, or to a new folder as a stock Whoosh index."""
        if (output is None) == (whoosh is None):
            raise UsageError("Give either a .jsonl file or --whoosh FOLDER.")
        path = Path(output or whoosh or "").expanduser()
        if whoosh is not None:
            self._export_whoosh(path)
        elif path.suffix.lower() not in (".jsonl", ".ndjson"):
            raise UsageError(f"{path} must end in .jsonl. For a Whoosh index, use --whoosh FOLDER.")
        else:
            with replacing(path) as draft, open(draft, "w", encoding="utf-8", newline="") as file:
                file.writelines(
                    f"{json.dumps(row, ensure_ascii=False)}\n" for row in self.documents()
                )
        count = len(self._view.documents)
        return Summary({"documents": count}, [f"Wrote {plural(count, 'document')} to {path}."])

    def _export_whoosh(self, folder: Path) -> None:
        from whoosh import analysis, index

        from tcfs.index.codec import schema_for

        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise TcfsError(f"{folder} is not an empty folder, so it was left alone. Name another.")
        view, catalog = self._view, self._catalog
        # Stock Whoosh cannot cut Chinese, so its queries take words between spaces.
        schema = schema_for(
            catalog.field_names, analysis.SpaceSeparatedTokenizer() | analysis.LowercaseFilter()
        )
        with replacing(folder) as draft:
            draft.mkdir()
            try:
                with index.create_in(str(draft), schema).writer(limitmb=256) as writer:
                    for batch, stream, offsets in view.collection.stream_batches(view.documents):
                        terms = view.vocabulary.take(stream >> 1).tolist()
                        texts = view.collection.texts(batch)
                        for number, text, a, b in zip(
                            batch.tolist(), texts, offsets, offsets[1:], strict=False
                        ):
                            fields: Row = {
                                "filename": catalog.filenames[number],
                                "_stored_content": text,
                            }
                            for name in catalog.field_names:
                                if values := catalog.field(name).values(number):
                                    stored = values if len(values) > 1 else values[0]
                                    fields |= {name: values, f"_stored_{name}": stored}
                            writer.add_document(content=terms[a:b], **fields)
                if folder.exists():
                    folder.rmdir()
            except BaseException:
                shutil.rmtree(draft)
                raise
