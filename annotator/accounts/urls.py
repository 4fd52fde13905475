from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.accounts import administration, openid, signing_in

urlpatterns = [
    path("login/", signing_in.Login.as_view(), name="login"),
    path("login/openid/", openid.start, name="openid_start"),
    path("login/openid/callback/", openid.callback, name="openid_callback"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", signing_in.ChangePassword.as_view(), name="password"),
    path("password/email/", signing_in.email, name="email"),
    path("password/forgotten/", signing_in.forgotten, name="forgotten"),
    path("password/reset/<uidb64>/<token>/", signing_in.Reset.as_view(), name="password_reset_confirm"),
    path("accounts/", administration.accounts, name="accounts"),
    path("accounts/<int:user_id>/", administration.account, name="account"),
    path("accounts/<int:user_id>/reset/", administration.reset_link, name="reset_link"),
]
