"""Key formats that a vendor's prefix or layout gives away, with no name beside them."""

VENDOR_KEYS = "|".join(
    (
        # Model providers.
        r"sk-[\w-]{16,}|(?:xai|pplx|nvapi|tvly|csk)-[\w-]{30,}|ABSK[A-Za-z0-9+/]{60,}=*",
        r"(?:hf|api_org|gsk|r8)_[A-Za-z0-9]{30,}|(?:lsv2_(?:pt|sk)|pcsk|jina)_[\w-]{40,}",
        r"[0-9a-f]{32}\.[A-Za-z0-9]{16}\b|bce-v3/ALTAK-[\w/]{30,}",
        # Clouds and hosting.
        r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b|LTAI\w{12,}|AK(?:ID|LT)\w{20,}",
        r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}|[\w~.]{3}\dQ~[\w~.-]{31,34}",
        r"(?:do[opr]_v1|sbp|nfp|pnu)_[A-Za-z0-9]{30,}|dapi[0-9a-f]{32}(?:-\d)?|HRKU-[\w-]{36,}",
        r"fo1_[\w-]{43}|fm(?:1[ar]|2)_[\w+/]{100,}=*|pscale_(?:tkn|oauth|pw)_[\w.=-]{31,63}\w",
        r"pul-[0-9a-f]{40}|[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}|tk-us-[\w-]{48}",
        # Code hosts and registries.
        r"gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|ptt|rt|dt|ft|cbt|soat|oas|agent)-[\w-]{20,}",
        r"(?:npm|rubygems|rdme|sq[upa]|lin_api|ntn)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}",
        r"dckr_pat_[\w-]{20,}|AKCp[A-Za-z0-9]{60,}|ATATT3[\w=-]{100,}|sgp_\w{40,}|PMAK-[\w-]{59}",
        # Vaults and monitoring.
        r"hv[sbr]\.[\w-]{24,}|dp\.(?:pt|ct|sa|st(?:\.\w{1,35})?)\.\w{40,}|AGE-SECRET-KEY-1\w{58}",
        r"(?:ops_eyJ|sntrys_|glc_|eyJrIjoi)[\w+/]{32}[\w+/=]*|(?:glsa|sntryu)_\w{40,}",
        r"NRAK-\w{27}|dt0c01\.\w{24}\.\w{64}",
        # Payments and shops.
        r"[sr]k_(?:live|test|prod)_\w{16,}|whsec_\w{24,}|sq0(?:atp|csp)-[\w-]{22,}",
        r"shp(?:at|ca|pa|ss)_\w{32,}|(?:shippo|duffel)_(?:live|test)_[\w-]{40,}|EZ[AT]K\w{54}",
        # Messaging and mail.
        r"(?:xoxe\.)?xox[abeoprs]-[\w-]{10,}|xapp-[\w-]{20,}|\d{8,10}:AA[\w-]{30,}|SK[0-9a-f]{32}\b",
        r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}|EAA[MC][A-Za-z0-9]{100,}|xkeysib-[\w-]{64,}",
        r"SG\.[\w-]{16,64}\.[\w-]{16,}|[0-9a-f]{32}-us\d\d?\b|key-[0-9a-f]{32}\b",
    )
)
