/**
 * What a kind of layer gives the pages that show a text. This file holds only types.
 *
 * A kind is the folder kinds/NAME/, with one module a page. Its default export is a class:
 *
 *     editor.js      new (EditorData, Edit)                  an Editing
 *     comparison.js  new (PageData, Case, Deciding)          a Comparing, for adjudication and feedback
 *     evaluation.js  new (PageData)                          an Evaluating
 *     reader.js      new (ReaderData)                        a Page that shows marks and changes none
 *
 * Its controls, style sheets and preloads come from templates/kinds/NAME/ (annotator/core/web/filters.py).
 *
 * @import { Case, Dispute, Place, CaseState, Value, Version } from "../comparison/case.js"
 * @import { Workspace } from "../text/workspace.js"
 * @import { Span } from "../text/words.js"
 */

/**
 * On the wire.
 *
 * @typedef {(string | number | boolean | null)[]} Detail
 *   For a link [source label, target start, target end, target label], for a field's answer [value].
 * @typedef {[start: number, end: number, label: number, detail?: Detail]} Mark
 * @typedef {[start: number, end: number, label: number, confidence: number, detail?: Detail]} Suggestion
 * @typedef {Span & {label?: number, detail?: Detail}} Marked A mark, a change or a verdict, by where it lies.
 * @typedef {Marked & {kind: string, on?: boolean, id?: string, text?: string, wrong_split?: boolean,
 *   text_version?: number}} Change
 *   It says "set this" or "remove this", never "toggle". The queue gives the id. The kind "note" is the editor's own.
 * @typedef {Span & {text: string, wrong_split: boolean}} Note
 * @typedef {{id: number, name?: string, title: string, colour: string, key?: string, role?: string}} Label
 * @typedef {[start: number, end: number, inScope: boolean]} Sentence
 * @typedef {Span & {label: number, detail?: Detail, kind: "right" | "extra" | "missed", probability: number}} Verdict
 * @typedef {{title: string, right: number, extra: number, missed: number, shown: string[]}} Figures
 * @typedef {{title: string, seen: boolean, sets_all: boolean, rows: Figures[], verdicts: Verdict[]}} Model
 *
 * @typedef {object} SheetState
 * @property {number} id
 * @property {number} revision
 * @property {number} text_version How often the text has been corrected.
 * @property {string | null} closed Why it cannot be changed.
 * @property {boolean} can_reopen
 * @property {boolean} awaits_suggestions
 * @property {number} position
 * @property {Mark[]} marks
 * @property {Suggestion[]} suggestions
 * @property {Suggestion[]} doubts
 * @property {Note[]} notes
 *
 * @typedef {object} PageData A kind's Python may add to it.
 * @property {string} text
 * @property {number} text_version
 * @property {[start: number, end: number, level: number][]} outline
 * @property {Label[]} labels
 * @property {string} [kind] The layer's stored kind, such as "single" or "multi".
 * @property {Sentence[] | null} [sentences]
 *
 * @typedef {PageData & {sheet: SheetState, next: string}} EditorData
 * @typedef {PageData & {marks: Mark[]}} ReaderData
 */

/**
 * What all four have. A position is a number that orders the places which a person steps through: an offset
 * where marks lie in the text, a field's rank in a form.
 *
 * @typedef {object} Page
 * @property {Workspace} workspace Made by the kind, with the cursor that suits it. The page starts it.
 * @property {number} position Of the place in hand.
 * @property {(marked: Marked) => number} positionOf
 * @property {(position: number) => void} goTo
 */

/**
 * Editing a sheet. The kind draws, binds its keys, and calls `edit`, which saves, applies and can undo.
 *
 * @typedef {(changes: Change[]) => void} Edit One step of undo.
 *
 * @typedef {object} SheetMarks
 * @property {(state: SheetState) => void} load Replace all marks. Comes before the first drawing, and at any time.
 * @property {(change: Change) => Change[]} inverse What would take this change back. Asked just before `apply`.
 * @property {(change: Change) => Span} apply Change the local marks. Returns the stretch to draw again.
 * @property {(change: Change) => string} tell A change in words, for a list of those that could not be saved.
 * @property {(changed?: boolean) => string} describe The place in hand, for a screen reader.
 * @property {() => Pick<Label, "name" | "title"> | undefined} [labelInHand] The guidelines open at it.
 * @property {() => string} [unfinished] Why the sheet cannot be finished yet, or "".
 *
 * @typedef {Page & SheetMarks} Editing
 */

/**
 * Sheets beside gold. Only the kind looks into a `Value`. It calls `workspace.cursor.onMove()` whenever the
 * place in hand changes without the cursor.
 *
 * @typedef {object} Deciding
 * @property {(values: Value[]) => void} take Make gold of one value for each place in hand, and go on.
 * @property {(places: object[], thenGoOn: boolean) => Promise<void>} decide Send places as `decisions/` takes them.
 *
 * @typedef {object} Places
 * @property {Place[]} places Those in hand, at least one.
 * @property {Dispute | undefined} dispute The one in hand.
 * @property {Span} surroundings Where notes on the place in hand may lie.
 * @property {(dispute: Dispute) => void} select
 * @property {(state: CaseState) => boolean} fits Whether it can show this state. If not, the page is loaded again.
 * @property {() => void} update The case has changed.
 * @property {() => Version[]} options What can be taken here. The page adds gold's own version.
 * @property {(values: Value[]) => (Node | string)[]} show One version.
 * @property {(values: Value[]) => object[]} request What `decide` sends for a version.
 * @property {(dispute: Dispute) => string} summary Its line in the list.
 * @property {(dispute: Dispute) => string} size What the heading says of the one in hand, or "".
 *
 * @typedef {Page & Places} Comparing
 */

/**
 * One or two models against gold.
 *
 * @typedef {object} Verdicts
 * @property {(models: Model[]) => void} load Comes before the first drawing, and after each change to gold.
 * @property {(model: Model) => string[]} describe Its verdicts on the place in hand, a sentence each.
 * @property {(model: Model) => object[]} correction The places that change gold here. With none, it has said why.
 *
 * @typedef {Page & Verdicts} Evaluating
 */

/**
 * @typedef {object} Kind
 * @property {new (data: EditorData, edit: Edit) => Editing} editor
 * @property {new (data: PageData, theCase: Case, deciding: Deciding) => Comparing} comparison
 * @property {new (data: PageData) => Evaluating} evaluation
 * @property {new (data: ReaderData) => Page} reader
 */

export {};
