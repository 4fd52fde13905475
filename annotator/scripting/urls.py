from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from annotator.scripting import views
from annotator.scripting.routes import documents, findings, projects, queues, results, rounds, runs

in_project = {
    "members/": projects.Members,
    "members/<int:member_id>/roles/": projects.MemberRoles,
    "invitations/": projects.Invitations,
    "invitations/<int:invitation_id>/": projects.OneInvitation,
    "layers/": projects.Layers,
    "guidelines/": projects.GuidelineVersions,
    "documents/": documents.Documents,
    "rounds/": rounds.Rounds,
    "rounds/<int:round_id>/sentences/": rounds.Pins,
    "rounds/<int:round_id>/suggestions/": rounds.Suggestions,
    "rounds/<int:round_id>/reassign/": rounds.Reassign,
    "rounds/<int:round_id>/feedback/": rounds.Feedback,
    "rounds/preview/": rounds.Preview,
    "rounds/<int:round_id>/": rounds.OneRound,
    "rounds/<int:round_id>/close/": rounds.Close,
    "rounds/<int:round_id>/documents/": rounds.Documents,
    "rounds/<int:round_id>/people/": rounds.People,
    "sheets/": queues.Sheets,
    "sheets/take/": queues.Take,
    "notices/": queues.Notices,
    "agreement/": results.Agreement,
    "gold/": results.Golds,
    "samples/": findings.Samples,
    "samples/<int:sample_id>/": findings.OneSample,
    "samples/<int:sample_id>/documents/": findings.SampleDocuments,
    "samples/<int:sample_id>/extend/": findings.ExtendSample,
    "outcomes/": findings.Outcomes,
    "findings/": findings.Findings,
    "findings/<int:finding_id>/": findings.OneFinding,
    "jobs/": results.Jobs,
    "jobs/<int:job_id>/": results.OneJob,
    "jobs/<int:job_id>/cancel/": results.CancelJob,
    "models/": runs.Models,
    "runs/": runs.Runs,
    "runs/<int:run_id>/": runs.OneRun,
    "runs/<int:run_id>/update/": runs.UpdateRun,
    "runs/<int:run_id>/export/": runs.RunExport,
    "export/": results.Export,
    "releases/": results.Releases,
    "releases/<int:release_id>/zip/": results.ReleaseZip,
    "releases/<int:release_id>/changes/<int:later_id>/": results.Comparison,
}
routes = {
    "projects/": projects.Projects,
    **{f"projects/<int:project_id>/{address}": view for address, view in in_project.items()},
    "join/": projects.Join,
    "documents/<int:document_id>/": documents.OneDocument,
    "documents/<int:document_id>/gold/<int:layer_id>/ready/": results.Ready,
    "sheets/<int:sheet_id>/give-back/": queues.GiveBack,
    "segment/": documents.Segment,
}

urlpatterns = [
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", views.revoke, name="revoke_token"),
    path("api/docs/", views.docs, name="api_docs"),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="api_schema"),
    path("api/v1/", include([path(address, view.as_view()) for address, view in routes.items()])),
]
unknown_routes = [re_path(r"^api/v\d", views.unknown_route)]  # after every step's own
