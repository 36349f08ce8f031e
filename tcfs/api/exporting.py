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
        elif str(path.resolve()) in [
            each["location"] for each in self._snapshot.manifest["sources"]
        ]:
            raise TcfsError(
                f"{path} is a source of this index, so it was left alone. Name another."
            )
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
        # Stock Whoosh cannot cut Chinese, so its queries take words between spaces.
        schema = schema_for(
            self._catalog.field_names,
            analysis.SpaceSeparatedTokenizer() | analysis.LowercaseFilter(),
        )
        with replacing(folder) as draft:
            draft.mkdir()
            try:
                with index.create_in(str(draft), schema).writer(limitmb=256) as writer:
                    for fields in self._whoosh_documents():
                        writer.add_document(**fields)
                if folder.exists():
                    folder.rmdir()
            except BaseException:
                shutil.rmtree(draft)
                raise

    def _whoosh_documents(self) -> Iterator[Row]:
        """Whoosh indexes a list as it is, and stores the `_stored_` value in its place."""
        view = self._view
        for batch, stream, offsets in view.collection.stream_batches(view.documents):
            terms = view.vocabulary.take(stream >> 1).tolist()
            texts = view.collection.texts(batch)
            for number, text, start, end in zip(batch, texts, offsets, offsets[1:], strict=False):
                content = {"content": terms[start:end], "_stored_content": text}
                yield content | self._whoosh_keywords(number)

    def _whoosh_keywords(self, document: int) -> Row:
        fields: Row = {"filename": self._catalog.filenames[document]}
        for name in self._catalog.field_names:
            if values := self._catalog.field(name).values(document):
                fields[name] = values
                fields[f"_stored_{name}"] = values if len(values) > 1 else values[0]
        return fields
