"""Texts in, and sentences for any text."""

from functools import cache
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

import segmenters
from annotator.annotation.blindness import glance
from annotator.core.web.api import PageQuery, described, page_shape, paged, validated, whole
from annotator.documents import models
from annotator.exchange.imports import uploads
from annotator.formats.options import BLANKS, MARKS_AS, WHOSE
from annotator.learning.applying.pasting import refuse_own_sheet
from annotator.projects.models import OVERSEERS, Member, Role
from annotator.scripting.routes.base import Job, accepted, member

MAX_SEGMENTED = 500_000  # characters

_default_segmenter = cache(segmenters.load)


class Document(serializers.ModelSerializer):
    meta = serializers.SerializerMethodField(help_text="For someone who annotates it, the chosen keys only.")

    def get_meta(self, document: models.Document) -> dict[str, Any]:
        return self.context["sight"].meta(document)

    class Meta:
        model = models.Document
        fields = ["id", "name", "meta", "length"]


class DocumentText(Document):
    text = serializers.CharField(source="source.text")

    class Meta(Document.Meta):
        fields = [*Document.Meta.fields, "text"]


class FilesInput(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    spans_are_sentence_ends = serializers.BooleanField(default=False)
    span_layer = serializers.CharField(max_length=200, allow_blank=True, default="")
    encoding = serializers.CharField(max_length=40, allow_blank=True, default="")
    keep_everything = serializers.BooleanField(default=False)
    marks_as = serializers.ChoiceField(MARKS_AS, allow_blank=True, default="")
    blank = serializers.ChoiceField(BLANKS, allow_blank=True, default="")
    keep_sentences = serializers.BooleanField(default=False)
    unfinished = serializers.BooleanField(default=False)
    text_key = serializers.CharField(max_length=200, allow_blank=True, default="")
    whose = serializers.ChoiceField(WHOSE, allow_blank=True, default="")
    author = serializers.CharField(max_length=200, allow_blank=True, default="")


class Documents(APIView):
    parser_classes = [MultiPartParser]

    @described("documents_list", {200: page_shape(Document)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers."""
        asking = member(request, project_id, *OVERSEERS)
        return paged(request, asking.project.documents.all(), Document, sight=glance(asking))

    @described("documents_import", {202: Job}, FilesInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers: import files of any format. The job's `result.files` gives each file's `error`."""
        manager = member(request, project_id, Role.MANAGER)
        options = validated(FilesInput, request)
        received = uploads.receive(manager, options.pop("files"), options)
        return accepted(uploads.confirm(manager, received, as_job=True))


class OneDocument(APIView):
    @described("documents_read", {200: DocumentText})
    def get(self, request: Request, document_id: int) -> Response:
        """The text to which all offsets refer, without anyone's marks."""
        document = get_object_or_404(models.Document, pk=document_id)
        sight = glance(member(request, document.project_id))
        return Response(DocumentText(document, context={"sight": sight}).data)


class TextInput(serializers.Serializer):
    text = serializers.CharField(max_length=MAX_SEGMENTED, trim_whitespace=False, allow_blank=True)


class Sentence(serializers.Serializer):
    start = whole()
    end = whole()
    confidence = serializers.FloatField()


class Sentences(serializers.Serializer):
    sentences = Sentence(many=True)


class Segment(APIView):
    @described("segment_text", {200: Sentences}, TextInput)
    def post(self, request: Request) -> Response:
        """The default model's sentences, as offsets into the text as you sent it. Nothing is stored."""
        text = validated(TextInput, request)["text"]
        for membership in Member.objects.filter(user=request.user.pk):
            refuse_own_sheet(membership, text)
        found = _default_segmenter().segment(text)
        return Response(Sentences({"sentences": found}).data)
